"""Deadlocks. The tests find lines by their marks."""
import contextlib
import gc
import io
import logging
import os
import threading
import time

from scenario import keeping, releasing, run, start

met = threading.Barrier(2)


def nest(outer, inner):
    with outer:  # @takes
        met.wait()
        with inner:  # @wants
            pass


def cross(first, second):
    start("other", nest, second, first)
    nest(first, second)


def locks():
    cross(threading.Lock(), threading.Lock())


def rlocks():
    cross(threading.RLock(), threading.RLock())


def conditions():
    cross(threading.Condition(), threading.Condition(threading.Lock()))


def rlocks_by_hand():
    def take(outer, inner):
        outer.acquire()
        met.wait()
        inner.acquire()  # @acquires

    first, second = threading.RLock(), threading.RLock()
    start("other", take, second, first)
    take(first, second)


def wrapped_locks():
    @contextlib.contextmanager
    def holding(lock):
        with lock:
            yield

    def take(outer, inner):
        with holding(outer):  # @wraps
            met.wait()
            with holding(inner):
                pass

    first, second = threading.Lock(), threading.Lock()
    start("other", take, second, first)
    take(first, second)


class Cache:
    def __init__(self):
        self.guard = threading.Lock()

    def get(self):
        with self.guard:  # @gets
            try:
                raise KeyError
            except KeyError:
                return self.fill()  # @calls_fill

    def fill(self):
        with self.guard:  # @fills
            return 1


def twice():
    Cache().get()


def join_under_lock():
    cache = Cache()
    with cache.guard:
        start("filler", cache.fill).join()  # @joins


def joins():
    def wait_for(thread):
        met.wait()
        thread.join()

    start("other", wait_for, start("middle", wait_for, threading.current_thread())).join()


def join_in_import():
    __import__("slow_module")  # @imports


def logging_under_lock():
    state = threading.Lock()

    class Model:
        def __str__(self):
            met.wait()
            with state:  # @formats
                return "model"

    logging.basicConfig(stream=io.StringIO())
    with state:
        start("reporter", logging.error, "%s", Model())
        met.wait()
        logging.error("saved")  # @logs


def mutex_and_interpreter():
    def collect():
        releasing.lock_table()
        met.wait()
        time.sleep(0.2)
        gc.collect()
        releasing.unlock_table()

    start("collector", collect)
    met.wait()
    keeping.lock_table()  # @keeps


def join_in_c():
    keeping.notify_and_join()  # @notifies


def fork_under(lock):
    def refresh():
        with lock:  # @refreshes
            met.wait()
            time.sleep(1000)

    start("refresher", refresh, daemon=True)
    met.wait()
    if os.fork() == 0:  # @forks
        with lock:  # @inherits
            pass
    os.wait()


def fork_under_lock():
    fork_under(threading.Lock())


def fork_under_rlock():
    fork_under(threading.RLock())


def crash_in_load():
    __import__("vendor").load("./libcrashing.so")  # @loads


if __name__ == "__main__":
    run(globals())
