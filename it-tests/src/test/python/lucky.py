"""Programs that pass because their second thread comes late."""
import ctypes
import time

from scenario import keeping, releasing, run, start

statics = ctypes.PyDLL("./libstatics.so")
stop_at_first = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: 1)


def staggered(early, late):
    def after_a_while():
        time.sleep(0.3)
        late()
    for thread in [start("late", after_a_while), start("early", early)]:
        thread.join()


def update_table():
    releasing.lock_table()
    releasing.unlock_table()


def peek_at_table():
    keeping.lock_table()
    keeping.unlock_table()


def gil_against_mutex():
    staggered(update_table, peek_at_table)


def list_thread_pools():
    ctypes.CDLL(None).dl_iterate_phdr(stop_at_first, None)


def list_plugins():
    ctypes.CDLL(None).dl_iterate_phdr(stop_at_first, None)


def walk_with_the_gil():
    libc = ctypes.PyDLL(None)
    libc.dl_iterate_phdr(libc.getpid, None)


def one_walk_calls_back():
    staggered(list_thread_pools, walk_with_the_gil)


def another_walk_calls_back():
    staggered(list_plugins, walk_with_the_gil)


def count_devices():
    statics.device_count()


def static_gives_up_the_gil():
    staggered(count_devices, count_devices)


def static_keeps_the_gil():
    staggered(statics.page_size, statics.page_size)


run(globals())
