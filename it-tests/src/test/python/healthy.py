"""Programs that look deadlocked for a while, and then end."""
import contextlib
import os
import signal
import threading
import time
import types

from scenario import keeping, releasing, run, start

LONG = 2.5
met = threading.Barrier(2)


def lock_as_signal():
    done = threading.Lock()
    done.acquire()
    threading.Timer(LONG, done.release).start()
    done.acquire()


def signal_inside_with():
    done = threading.Lock()
    with done:
        threading.Timer(LONG, done.release).start()
        done.acquire()


def released_by_a_third():
    first, second = threading.Lock(), threading.Lock()

    def nest(outer, inner):
        with contextlib.suppress(RuntimeError), outer:
            met.wait()
            with inner:
                pass

    def rescue():
        time.sleep(LONG)
        first.release()

    start("rescuer", rescue)
    start("other", nest, second, first)
    nest(first, second)


def released_from_afar():
    app = types.SimpleNamespace(state=types.SimpleNamespace(locks={"a": threading.Lock()}))

    def rescue():
        time.sleep(LONG)
        app.state.locks["a"].release()

    start("rescuer", rescue)
    with contextlib.suppress(RuntimeError), app.state.locks["a"], app.state.locks["a"]:
        pass


def released_inside_with():
    state, work = threading.Lock(), threading.Lock()

    def pause():
        with state:
            state.release()
            met.wait()
            met.wait()
            with work:
                state.acquire()

    def hold():
        met.wait()
        state.acquire()
        met.wait()
        time.sleep(LONG)
        state.release()

    start("pauser", pause)
    start("holder", hold)
    with work:
        time.sleep(0.3)
        with state:
            pass


def condition_gives_up_its_lock():
    ready = threading.Condition(threading.Lock())
    other = threading.Lock()

    def wait():
        with other, ready:
            met.wait()
            ready.wait()

    def notify():
        ready.acquire()
        time.sleep(LONG)
        ready.notify()
        ready.release()

    start("waiter", wait)
    met.wait()
    start("notifier", notify)
    time.sleep(0.3)
    with ready:
        pass


def after_a_with_has_ended():
    outer, first, second = threading.RLock(), threading.Lock(), threading.Lock()

    def leave():
        with outer:
            with outer:
                with first:
                    pass
            met.wait()
            met.wait()
            with second:
                pass

    def hold():
        met.wait()
        first.acquire()
        met.wait()
        time.sleep(LONG)
        getattr(first, "__exit__")(None, None, None)

    start("leaver", leave)
    start("holder", hold)
    with second:
        time.sleep(0.3)
        with first:
            pass


def cycle_with_a_time_limit():
    first, second = threading.RLock(), threading.RLock()

    def nest():
        with second:
            met.wait()
            with first:
                pass

    start("other", nest)
    with first:
        met.wait()
        second.acquire(timeout=LONG)


def cycle_under_an_alarm():
    def give_up(*unused):
        raise TimeoutError

    signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, LONG)
    lock = threading.Lock()
    with contextlib.suppress(TimeoutError), lock, lock:
        pass


def released_by_a_handler():
    done = threading.Lock()
    signal.signal(signal.SIGUSR1, lambda *unused: done.release())
    if os.fork() == 0:
        time.sleep(LONG)
        os.kill(os.getppid(), signal.SIGUSR1)
        os._exit(0)
    with done:
        done.acquire()


def forked_child_idles():
    child = os.fork()
    if child == 0:
        threading.Event().wait()
    time.sleep(LONG)
    os.kill(child, signal.SIGKILL)


def slow_holder_of_the_interpreter():
    def hold():
        keeping.usleep(int(LONG * 1e6))

    releasing.lock_table()
    start("holder", hold).join()
    releasing.unlock_table()


run(globals())
