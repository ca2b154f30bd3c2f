"""Usage: take_turns.py 'COMMAND' 'WRAPPER'...

Compares a command that times one round of work for each line of its input, plain and under each
wrapper. The processes stay alive and take turns, since their start takes longer than many rounds.
One process can be slower than its twin for all its life, so there are several of each.
"""

import shlex
import statistics
import subprocess
import sys

COPIES = 4
ROUNDS = 12


def start(command: str) -> subprocess.Popen:
    return subprocess.Popen(
        shlex.split(command), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    )


def ask(worker: subprocess.Popen) -> None:
    worker.stdin.write("\n")


def answer(worker: subprocess.Popen) -> float:
    line = worker.stdout.readline()
    if not line:
        sys.exit(f"{shlex.join(worker.args)} ended with status {worker.wait()}")
    return float(line)


def timed_round(worker: subprocess.Popen) -> float:
    ask(worker)
    return answer(worker)


def main(command: str, wrappers: list[str]) -> None:
    sides = ["", *wrappers]
    teams = [{side: start(f"{side} {command}") for side in sides} for _ in range(COPIES)]
    workers = [worker for team in teams for worker in team.values()]
    for worker in workers:
        ask(worker)
    for worker in workers:
        answer(worker)
    rounds = [
        {side: timed_round(team[side]) for side in (sides if turn % 2 else sides[::-1])}
        for turn in range(ROUNDS)
        for team in teams
    ]
    plain = statistics.median(seconds[""] for seconds in rounds)
    for side in wrappers:
        low, median, high = statistics.quantiles(seconds[side] / seconds[""] for seconds in rounds)
        print(
            f"{side}: median {median:.3f} (quartiles {low:.3f} to {high:.3f}) times plain,"
            f" {len(rounds)} pairs, plain {plain * 1000:.0f} ms",
            flush=True,
        )
    for worker in workers:
        worker.communicate()


main(sys.argv[1], sys.argv[2:])
