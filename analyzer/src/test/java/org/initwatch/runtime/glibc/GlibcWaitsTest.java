package org.initwatch.runtime.glibc;

import static org.initwatch.process.FakeProcess.PID;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Frames;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.event.Resources;
import org.initwatch.event.Wait;
import org.initwatch.process.FakeProcess;
import org.initwatch.process.ShimState;
import org.initwatch.process.SystemCall;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlibcWaitsTest {
  private static final int OTHER = 101;
  private static final long LOCK = FakeProcess.HEAP + 0x4000;
  private static final long PRIVATE_WAIT = 128;
  private static final long SHARED_BITSET_WAIT = 9;

  private final FakeProcess process = new FakeProcess();
  private final Map<Integer, ShimState> states =
      new LinkedHashMap<>(Map.of(PID, ShimState.NONE, OTHER, ShimState.NONE));

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "pthread_mutex_lock, 2, MUTEX, true",
    "mtx_lock, 2, MUTEX, true",
    "sem_wait, 0, SEMAPHORE, false",
    "pthread_cond_wait, 0, CONDITION, false",
    "pthread_barrier_wait, 0, BARRIER, false",
    "pthread_once, 1, ONCE, false",
    "pthread_once, 4, FUTEX, false",
    "something_else, 0, FUTEX, false"
  })
  void aWaitIsKnownByTheFunctionThatWasCalled(
      String function, int value, String resource, boolean hasOwner) {
    process.putInt(LOCK + Mutex.OWNER, OTHER);

    Wait wait = waitOn(LOCK, PRIVATE_WAIT, value, function);

    assertEquals(Wait.State.BLOCKED, wait.state());
    assertEquals(resource, wait.resource().name());
    assertEquals(hasOwner ? List.of(OTHER) : List.of(), wait.owners());
  }

  @ParameterizedTest
  @CsvSource({"pthread_once, ONCE, 1", "__cxa_guard_acquire, GUARD, 0x10100"})
  void anInitialisationsOwnerIsWhoTheShimSaysHasIt(String function, String name, int value) {
    states.put(OTHER, holding(Resources.named(name), LOCK));
    assertEquals(List.of(OTHER), waitOn(LOCK, PRIVATE_WAIT, value, function).owners());
  }

  @Test
  void aWriterWaitsForTheReadersThatTheShimKnows() {
    states.put(OTHER, holding(Resource.READ_LOCK, LOCK));
    process.putInt(LOCK, 1 << 3);

    Wait wait = waitOn(LOCK + 8, PRIVATE_WAIT, 2, "pthread_rwlock_wrlock");

    assertEquals(new Wait(Wait.State.BLOCKED, Resource.WRITE_LOCK, LOCK, List.of(OTHER), ""), wait);
  }

  // The futexes' places and values are as strace showed them.
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a join on glibc 2.36, 0x2d0, 101, THREAD",
    "a join on glibc 2.43, 0x628, 2, THREAD",
    "a semaphore in thread-local storage, -0x40, 2, FUTEX",
    "a semaphore further on, 0x1000, 2, FUTEX"
  })
  void aJoinIsKnownByWhereItsFutexLies(String what, long offset, int value, String resource) {
    long handle = FakeProcess.HEAP + 0x6c0; // The page before it is not mapped.
    process.putWord(handle, handle);
    process.putWord(handle + 16, handle);
    process.putInt(handle + 720, OTHER);

    Wait wait = waitOn(handle + offset, SHARED_BITSET_WAIT, value, "");

    assertEquals(resource, wait.resource().name(), what);
    assertEquals(resource.equals("THREAD") ? List.of(OTHER) : List.of(), wait.owners(), what);
  }

  @Test
  void aFutexThatHasChangedIsNoWait() {
    Wait wait =
        new GlibcWaits(process.probed(), states).blocked(PID, futex(LOCK, 128, 2), stack(""));
    assertEquals(Wait.State.RUNNING, wait.state());
  }

  @Test
  void aFutexThatCannotBeReadIsNotOneThatHoldsZero() {
    Wait wait =
        new GlibcWaits(process.probed(), states)
            .blocked(PID, futex(0x1000, PRIVATE_WAIT, 0), stack("sem_wait"));
    assertEquals(Wait.State.EXTERNAL, wait.state());
  }

  @Test
  void anotherProcessCanEndAWaitOnSharedMemory() {
    process.map(0x10000, "rw-s", "/dev/shm/queue");
    assertEquals(Wait.State.EXTERNAL, waitOn(0x11000, SHARED_BITSET_WAIT, 0, "sem_wait").state());
  }

  @Test
  void aMutexIsASemaphoreFromItsHandOverUntilItIsRenewed() {
    process.putInt(LOCK + Mutex.OWNER, OTHER);
    process.record(OTHER, new Event.HandedOver(LOCK));
    assertEquals(
        Resource.SEMAPHORE, waitOn(LOCK, PRIVATE_WAIT, 2, "pthread_mutex_lock").resource());

    process.record(OTHER, new Event.LockRenewed(LOCK));
    assertEquals(List.of(OTHER), waitOn(LOCK, PRIVATE_WAIT, 2, "pthread_mutex_lock").owners());
  }

  @Test
  void anAddressAtWhichTwoMutexesWereHandedOverStaysASemaphore() {
    process.putInt(LOCK + Mutex.OWNER, OTHER);
    for (int job = 0; job < 2; job++) {
      process.record(OTHER, new Event.HandedOver(LOCK));
      process.record(OTHER, new Event.LockRenewed(LOCK));
    }
    assertEquals(
        Resource.SEMAPHORE, waitOn(LOCK, PRIVATE_WAIT, 2, "pthread_mutex_lock").resource());
  }

  @ParameterizedTest
  @CsvSource({"101, 0, 1", "100, 0, 0", "101, 0x100000, 0"})
  void theShimsNoteOfAMutexCountsOnlyWhileTheMutexAgrees(int owner, long distance, int holds) {
    process.putInt(LOCK + Mutex.OWNER, owner);
    states.put(OTHER, holding(Resource.MUTEX, LOCK + distance));
    assertEquals(holds, new GlibcWaits(process.probed(), states).holdsOf(OTHER).size());
  }

  private static ShimState holding(Resource resource, long address) {
    return new ShimState(
        0, false, ShimState.NONE.waiting(), List.of(new Hold(resource, address, 0, 0)));
  }

  private Wait waitOn(long word, long operation, int value, String function) {
    process.putInt(word, value);
    return new GlibcWaits(process.probed(), states)
        .blocked(PID, futex(word, operation, value), stack(function));
  }

  private static SystemCall futex(long word, long operation, long value) {
    return new SystemCall(
        202, SystemCall.Kind.FUTEX, List.of(word, operation, value, 0L, 0L, 0L), 0, 0);
  }

  private static List<Frame> stack(String callee) {
    return Frames.of("libc.so.6::", "app:main:" + callee);
  }
}
