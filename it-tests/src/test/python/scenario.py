"""What the programs share. Each runs the function that its first argument names."""
import ctypes
import sys
import threading
import time

sys.path.append("site-packages")
releasing = ctypes.CDLL("./libnative.so")
keeping = ctypes.PyDLL("./libnative.so")


def start(name, target, *arguments, daemon=False):
    thread = threading.Thread(name=name, target=target, args=arguments, daemon=daemon)
    thread.start()
    return thread


def beat():
    while True:
        time.sleep(0.05)


def run(functions):
    start("heartbeat", beat, daemon=True)
    functions[sys.argv[1]]()
