"""Runs the tests' commands inside the emulated machine, several at once.

A line of input is a request in JSON. A line of output says that a command has started or ended.
"""
import contextlib
import json
import os
import signal
import subprocess
import sys
import threading

speaking = threading.Lock()


def say(**answer):
    with speaking:
        print(json.dumps(answer), flush=True)


def run(request):
    with open(request["out"], "ab") as out, open(request["err"], "ab") as err:
        try:
            child = subprocess.Popen(
                request["command"], cwd=request["folder"], env=os.environ | request["variables"],
                stdin=subprocess.DEVNULL, stdout=out, stderr=err, start_new_session=True)
        except OSError as error:
            err.write(f"{error}\n".encode())
            child = None
    say(id=request["id"], pid=child.pid if child else 0)
    status = child.wait() if child else 127
    say(id=request["id"], status=status if status >= 0 else 128 - status)


def end_session(leader):
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with contextlib.suppress(ProcessLookupError):
            if os.getsid(pid) == leader:
                os.kill(pid, signal.SIGKILL)


say(id=0, pid=os.getpid())
for line in sys.stdin:
    request = json.loads(line)
    if "end" in request:
        end_session(request["end"])
    else:
        threading.Thread(target=run, args=[request], daemon=True).start()
