"""Waits for a stream whose host function needs a lock, or the GIL. The argument says which."""

import ctypes
import sys
import threading

pool_lock = threading.Lock()


@ctypes.CFUNCTYPE(None)
def return_to_pool() -> None:
    with pool_lock:
        pass


def synchronise(driver: ctypes.CDLL) -> None:
    driver.cuLaunchHostFunc(return_to_pool)
    driver.cuStreamSynchronize()


if sys.argv[1] == "lock":
    with pool_lock:
        synchronise(ctypes.CDLL("./libcuda.so.1"))
else:
    synchronise((ctypes.PyDLL if sys.argv[1] == "gil" else ctypes.CDLL)("./libcuda.so.1"))
