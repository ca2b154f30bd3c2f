"""Threads that stand still in many kinds of frame. faulthandler writes them to a file."""
import asyncio
import concurrent.futures
import ctypes
import faulthandler
import queue
import sys
import threading
import time

from scenario import keeping, releasing, start

never = threading.Event()


def descend(depth):
    return descend(depth - 1) if depth else never.wait()


def generate():
    yield [never.wait() for _ in range(1)]


def through_c():
    sorted([1, 2], key=lambda _: releasing.call_back(ctypes.CFUNCTYPE(ctypes.c_int)(never.wait)))


async def serve():
    await asyncio.sleep(0)
    never.wait()


class Größe:
    def __init__(self):
        self.名前

    @property
    def 名前(self):
        try:
            raise ValueError
        except ValueError:
            return max(
                1,
                never.wait(),
            )


def far_down():
    exec(compile("x = 1\n" * 400 + "\n" * 70000 + "never.wait()", "made-up.py", "exec"))


def hot_loop():
    for turn in range(10**6):
        if turn == 10**6 - 1:
            time.sleep(1000)


def frames():
    for target in (lambda: descend(60), lambda: list(generate()), through_c, Größe, far_down):
        start(target.__name__, target)
    start("loop", asyncio.run, serve())
    start("hot", hot_loop)


def waits():
    jobs, full, slots = queue.Queue(), queue.Queue(1), threading.Semaphore(0)
    future, ready = concurrent.futures.Future(), threading.Condition()
    full.put(1)
    start("consumer", lambda: jobs.get())
    start("producer", lambda: full.put(2))
    start("closer", lambda: full.join())
    start("guest", lambda: slots.acquire())
    start("patient", lambda: never.wait(1000))
    start("client", lambda: future.result())
    start("watcher", lambda: ready.acquire() and ready.wait())
    start("simple", queue.SimpleQueue().get)
    globals()["pool"] = pool = concurrent.futures.ThreadPoolExecutor(1, "pool")
    pool.submit(int)


def sleeping_holder():
    sys.setswitchinterval(0.04)  # Two looks then often fall into one nap of the waiter.
    start("holder", lambda: (time.sleep(0.2), keeping.doze()))


def spinning_holder():
    start("holder", lambda: (time.sleep(0.2), keeping.churn()))


def subinterpreter():
    code = """
import time
def inside():
    time.sleep(1000)
inside()
"""
    module = __import__("_interpreters" if sys.version_info >= (3, 13) else "_xxsubinterpreters")
    start("host", lambda: module.run_string(module.create(), code))


faulthandler.dump_traceback_later(1.5, file=open(sys.argv[2], "w"))
globals()[sys.argv[1]]()
time.sleep(0.5)
never.wait()
