"""Hangs that cannot be proved, and programs that are only slow or idle."""
import concurrent.futures
import ctypes
import fcntl
import multiprocessing
import os
import queue
import resource
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time

from scenario import releasing, run, start

SLOW = 3.5
forking = multiprocessing.get_context("fork")


def locks_by_hand():
    met = threading.Barrier(2)

    def take(outer, inner):
        outer.acquire()
        met.wait()
        inner.acquire()  # @by_hand
        inner.release()
        outer.release()

    first, second = threading.Lock(), threading.Lock()
    start("other", take, second, first)
    take(first, second)


def nested_task():
    pool = concurrent.futures.ThreadPoolExecutor(1, "pool")
    pool.submit(lambda: pool.submit(int).result()).result()  # @nests


def forgotten_task_done():
    jobs = queue.Queue()

    def work():
        while True:
            jobs.get()

    jobs.put(1)
    start("worker", work)
    jobs.join()


def both_go_second():
    asked, answered = threading.Event(), threading.Event()
    start("other", lambda: asked.wait() and answered.set())
    answered.wait()
    asked.set()


def silent_producer():
    jobs = queue.Queue()
    server = socket.create_server(("127.0.0.1", 0))
    start("producer", lambda: jobs.put(server.accept()))
    jobs.get()


def unread_output():
    child = subprocess.Popen(["head", "-c", "1000000", "/dev/zero"], stdout=subprocess.PIPE)
    child.wait()  # @waits_for_head


def both_read():
    near, far = socket.socketpair()
    if os.fork() == 0:
        near.close()
        far.recv(1)
    far.close()
    near.recv(1)


def unclosed_pipe():
    reader, writer = os.pipe()
    os.read(reader, 1)


def locked_file():
    with tempfile.NamedTemporaryFile(suffix=".lock") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        subprocess.run(["flock", file.name, "true"])  # @runs_flock


def shared_lock():
    lock = forking.Lock()
    with lock:
        child = forking.Process(target=lambda: lock.acquire())  # @shares
        child.start()
        child.join()


def killed_worker():
    with forking.Pool(2) as pool:
        pool.apply(signal.raise_signal, [signal.SIGKILL])


def odd_worker():
    def work(index):
        if index == 3:
            poll_for_file()
        never.get()

    never = forking.SimpleQueue()
    for index in range(6):
        forking.Process(target=work, args=[index]).start()
    os.wait()


def poll_for_file():
    while not os.path.exists("never-made"):
        time.sleep(0.05)  # @polls


def no_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (3, 64))
    while True:
        try:
            return socket.socket()
        except OSError:
            time.sleep(0.05)


def stopped_child():
    subprocess.run(["sh", "-c", "kill -STOP $$"])


def lonely_queue():
    for index in range(30):
        start("idler", threading.Event().wait, daemon=True)
    queue.Queue().get()


def chatty_heartbeat():
    def chat():
        with open(os.devnull, "w") as log:
            while True:
                print("alive", file=log, flush=True)
                time.sleep(0.1)

    start("chatter", chat, daemon=True)
    poll_for_file()


def compute():
    end = time.monotonic() + SLOW
    while time.monotonic() < end:
        pass


def trickle(send):
    for _ in range(int(SLOW / 0.25)):
        time.sleep(0.25)
        send(b".")


def computes_in_a_thread():
    done = threading.Event()
    start("worker", lambda: (compute(), done.set()))
    done.wait()


def child_computes():
    subprocess.run([sys.executable, __file__, "compute"])


def writes_slowly():
    trickle(open(os.devnull, "wb", buffering=0).write)


def receives_slowly():
    near, far = socket.socketpair()
    near.settimeout(60)
    start("sender", lambda: (trickle(far.send), far.close()))
    while near.recv(1):
        pass


def is_fed_slowly():
    jobs = queue.Queue()
    start("feeder", lambda: (trickle(jobs.put), jobs.put(None)))
    while jobs.get(timeout=60):
        pass


def sends_between_naps():
    server = socket.create_server(("127.0.0.1", 0))
    client = socket.create_connection(server.getsockname())
    far = server.accept()[0]
    trickle(lambda byte: (client.sendall(byte * 20000), far.recv(20000, socket.MSG_WAITALL)))


def unreaped_crash():
    if os.fork() == 0:
        os.abort()  # @aborts
    queue.Queue().get()


def naps_and_polls():
    epoll = select.epoll()
    event = ctypes.create_string_buffer(16)
    for _ in range(int(SLOW / 0.05)):
        time.sleep(0.03)
        assert releasing.epoll_wait(epoll.fileno(), event, 1, 20) == 0


def stuck_import():
    __import__("stuck_module")  # @imports_stuck


def idle_server():
    server = socket.create_server(("127.0.0.1", 0))
    start("server", server.accept)


if __name__ == "__main__":
    run(globals())
