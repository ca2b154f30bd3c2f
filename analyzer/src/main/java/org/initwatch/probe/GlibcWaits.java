package org.initwatch.probe;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.initwatch.event.Frame;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Stacks;
import org.initwatch.model.ThreadHistory;
import org.jspecify.annotations.Nullable;

/** Tells which of glibc's locks a sleeping thread waits for, and who has it. */
final class GlibcWaits {
  private static final int MUTEX_OWNER = 8;
  private static final int MUTEX_KIND = 16;
  private static final int ROBUST_OR_SHARED = 0x90;
  private static final int TID_MASK = 0x3fffffff;
  private static final int RWLOCK_BYTES = 56;
  private static final int CONDITION_BYTES = 48;
  private static final int GUARD_PENDING = 0x100;

  // The place of the writer in an rwlock since glibc 2.25, and of the two words that are waited on.
  private static final int RWLOCK_WRITER = 24;
  private static final int RWLOCK_PHASE_FUTEX = 8;
  private static final int RWLOCK_WRITERS_FUTEX = 12;

  private static final Map<String, Resource> BY_FUNCTION =
      Map.ofEntries(
          Map.entry("pthread_mutex_lock", Resource.MUTEX),
          Map.entry("mtx_lock", Resource.MUTEX),
          Map.entry("pthread_rwlock_rdlock", Resource.READ_LOCK),
          Map.entry("pthread_rwlock_wrlock", Resource.WRITE_LOCK),
          Map.entry("pthread_once", Resource.ONCE),
          Map.entry("call_once", Resource.ONCE),
          Map.entry("__cxa_guard_acquire", Resource.GUARD),
          Map.entry("pthread_cond_wait", Resource.CONDITION),
          Map.entry("cnd_wait", Resource.CONDITION),
          Map.entry("pthread_cond_destroy", Resource.CONDITION_WAITERS),
          Map.entry("sem_wait", Resource.SEMAPHORE),
          Map.entry("pthread_barrier_wait", Resource.BARRIER));

  private final ProbedProcess process;
  private final Memory memory;
  private final Map<Integer, ShimState> states;
  private final Map<Integer, List<Hold>> holds = new LinkedHashMap<>();

  /** {@code states} has every thread of the process. */
  GlibcWaits(ProbedProcess process, Map<Integer, ShimState> states) {
    this.process = process;
    this.memory = process.memory();
    this.states = states;
    states.forEach(
        (tid, state) ->
            holds.put(
                tid,
                new ArrayList<>(
                    state.holds().stream().filter(hold -> isStillHeld(tid, hold)).toList())));
    process
        .loaderLocks()
        .forEach(
            (address, lock) -> {
              List<Hold> owners = holds.get(memory.integer(address + MUTEX_OWNER));
              if (owners != null && owners.stream().noneMatch(hold -> hold.address() == address)) {
                owners.add(new Hold(lock, address, 0, 0));
              }
            });
  }

  ShimState stateOf(int tid) {
    return states.getOrDefault(tid, ShimState.NONE);
  }

  List<Hold> holdsOf(int tid) {
    return List.copyOf(holds.getOrDefault(tid, List.of()));
  }

  // The shim notes a mutex before it is had, and misses releases by unwinding or DEEPBIND code.
  private boolean isStillHeld(int tid, Hold hold) {
    return switch (hold.resource()) {
      case LOADER_LOCK, LOADER_LIST_LOCK -> memory.integer(hold.address() + MUTEX_OWNER) == tid;
      case MUTEX -> {
        int owner = memory.integer(hold.address() + MUTEX_OWNER);
        yield owner == tid || (owner != 0 && owner == forkingThread() && tid == ownPid());
      }
      case ONCE -> (memory.integer(hold.address()) & 3) == 1;
      case GUARD -> (memory.integer(hold.address()) & GUARD_PENDING) != 0;
      case READ_LOCK, WRITE_LOCK, SPIN_LOCK -> !isHandedOver(hold.address());
      default -> true;
    };
  }

  private boolean hasShim() {
    ProcessImage image = process.image();
    return image != null && image.hasShim();
  }

  private int forkingThread() {
    ProcessImage image = process.image();
    return image == null ? 0 : image.forkingThread();
  }

  private int ownPid() {
    ProcessImage image = process.image();
    return image == null ? 0 : image.pid();
  }

  private boolean isHandedOver(long address) {
    ProcessImage image = process.image();
    return image != null && image.lockOrder().isHandedOver(address);
  }

  /** For a thread in a futex wait with no time limit. */
  Wait blocked(int tid, SystemCall call, List<Frame> frames) {
    long word = call.futexAddress();
    if (!call.isPrivateFutex() && process.mappings().isShared(word)) {
      return Wait.of(Wait.State.EXTERNAL, "a futex that other processes share");
    }
    if (call.inheritsPriority()) {
      return owned(Resource.MUTEX, word, memory.integer(word) & TID_MASK);
    }
    if (memory.integer(word) != call.expectedValue()) {
      return Wait.of(Wait.State.RUNNING, "");
    }
    Resource loaderLock = process.loaderLocks().get(word);
    if (loaderLock != null) {
      return owned(loaderLock, word, memory.integer(word + MUTEX_OWNER));
    }
    Hold noted = stateOf(tid).waiting();
    boolean inGlibc =
        !frames.isEmpty()
            && Names.isPlumbing(frames.get(0).module())
            && !frames.get(0).function().equals("syscall");
    int joined = call.isPrivateFutex() ? 0 : ThreadBlocks.ownerOf(memory, word);
    if (joined != tid && states.containsKey(joined)) {
      return owned(Resource.THREAD, word, joined);
    }
    if (noted.resource() == Resource.THREAD
        && Long.compareUnsigned(word - noted.address(), 4096) < 0) {
      return owned(Resource.THREAD, word, threadWithHandle(noted.address()));
    }
    boolean isNoted =
        Long.compareUnsigned(
                word - noted.address(),
                noted.resource() == Resource.READ_LOCK || noted.resource() == Resource.WRITE_LOCK
                    ? RWLOCK_BYTES
                    : 1)
            < 0;
    Resource resource = isNoted ? noted.resource() : byFunction(frames);
    return switch (resource) {
      case MUTEX ->
          mayAwaitHandOver(tid, word, frames) ? wait(resource, word, List.of()) : mutex(word);
      case CONDITION -> isMutexAfterCondition(call) ? mutex(word) : wait(resource, word, List.of());
      case READ_LOCK, WRITE_LOCK ->
          rwlock(tid, resource, isNoted ? noted.address() : rwlockAround(word));
      case ONCE ->
          (call.expectedValue() & 3) == 1 && call.isPlainWait()
              ? wait(resource, word, holders(word))
              : wait(Resource.FUTEX, word, List.of());
      case GUARD -> wait(resource, word, holders(word));
      case FUTEX ->
          inGlibc && call.isPlainWait() && call.expectedValue() == 2
              ? internalLock(word)
              : wait(resource, word, List.of());
      default -> wait(resource, word, List.of());
    };
  }

  /** For a running thread: the spin lock that it is waiting for, or null. */
  @Nullable Wait spinLock(int tid) {
    Hold noted = stateOf(tid).waiting();
    if (noted.resource() != Resource.SPIN_LOCK
        || process.mappings().isShared(noted.address())
        || memory.integer(noted.address()) > 0) {
      return null;
    }
    return new Wait(
        Wait.State.SPINNING,
        Resource.SPIN_LOCK,
        noted.address(),
        holders(noted.address()),
        process.variableAt(noted.address()));
  }

  /** Destroying a condition variable waits for its waiters, whose futexes lie beside its own. */
  static List<ThreadSample> linkConditionWaiters(List<ThreadSample> threads) {
    return threads.stream()
        .map(
            thread -> {
              Wait wait = thread.waiting();
              if (wait.resource() != Resource.CONDITION_WAITERS) {
                return thread;
              }
              return thread.with(
                  wait.withOwners(
                      threads.stream()
                          .filter(
                              other ->
                                  other.waiting().resource() == Resource.CONDITION
                                      && Math.abs(other.waiting().address() - wait.address())
                                          < CONDITION_BYTES / 2)
                          .map(ThreadSample::tid)
                          .toList()));
            })
        .toList();
  }

  private static Resource byFunction(List<Frame> frames) {
    for (Frame frame : frames) {
      // Stripped glibc has no name for its slow paths, but their caller's call instruction does.
      Resource resource = BY_FUNCTION.get(frame.callee());
      boolean inside = Names.isPlumbing(frame.module());
      resource = resource == null && inside ? BY_FUNCTION.get(frame.function()) : resource;
      if (resource != null || !inside) {
        return resource == null ? Resource.FUTEX : resource;
      }
    }
    return Resource.FUTEX;
  }

  private boolean isMutexAfterCondition(SystemCall call) {
    long word = call.futexAddress();
    return call.isPlainWait()
        && call.expectedValue() == 2
        && states.containsKey(memory.integer(word + MUTEX_OWNER))
        && memory.integer(word + MUTEX_KIND) >>> 10 == 0
        && holders(word).size() == 1;
  }

  // Old code uses a mutex as a semaphore: it locks it twice, and another thread unlocks it. Unlike
  // a callback that locks again, it has returned from, or is still in, the function that locked.
  private boolean mayAwaitHandOver(int tid, long address, List<Frame> frames) {
    if (memory.integer(address + MUTEX_OWNER) != tid
        || isHandedOver(address)
        || Stacks.reentered(frames) != null) {
      return false;
    }
    long site =
        holdsOf(tid).stream()
            .filter(hold -> hold.address() == address)
            .mapToLong(Hold::site)
            .findFirst()
            .orElse(0);
    LoadedObject locker = process.objectAt(site);
    return locker == null
        || !(Stacks.isTemplateGlue(locker.nameAt(site))
            || frames.stream()
                .filter(frame -> !Names.isPlumbing(frame.module()))
                .skip(1)
                .anyMatch(
                    frame ->
                        frame.module().equals(locker.path())
                            && frame.functionOffset() <= site - locker.base()
                            && site - locker.base() <= frame.offset()));
  }

  private Wait mutex(long address) {
    int kind = memory.integer(address + MUTEX_KIND);
    if ((kind & ROBUST_OR_SHARED) != 0 && process.mappings().isShared(address)) {
      return Wait.of(Wait.State.EXTERNAL, "a mutex that other processes share");
    }
    if (isHandedOver(address)) {
      return wait(Resource.SEMAPHORE, address, List.of());
    }
    int owner = memory.integer(address + MUTEX_OWNER);
    // A mutex locked before a fork has the parent's thread id in it.
    if (!states.containsKey(owner) && !holders(address).isEmpty()) {
      return wait(Resource.MUTEX, address, holders(address));
    }
    boolean mayBeUnlisted =
        !states.containsKey(owner)
            && (!hasShim()
                || owner == forkingThread()
                || states.values().stream().anyMatch(ShimState::hasUnlistedHolds));
    return owned(Resource.MUTEX, address, mayBeUnlisted ? 0 : owner);
  }

  // Of glibc's own locks only a FILE's names its owner, by handle.
  private Wait internalLock(long address) {
    int owner = threadWithHandle(memory.word(address + 8));
    return owned(Resource.MUTEX, address, states.containsKey(owner) ? owner : 0);
  }

  private long rwlockAround(long word) {
    return word - (word % 8 == 0 ? RWLOCK_PHASE_FUTEX : RWLOCK_WRITERS_FUTEX);
  }

  private Wait rwlock(int tid, Resource wanted, long address) {
    int writer = memory.integer(address + RWLOCK_WRITER);
    List<Integer> writers = holders(address, Resource.WRITE_LOCK);
    if (!isHandedOver(address) && (states.containsKey(writer) || !writers.isEmpty())) {
      return wait(wanted, address, states.containsKey(writer) ? List.of(writer) : writers);
    }
    if (wanted == Resource.READ_LOCK) {
      // With no writer inside, only a lock that prefers writers makes a reader wait: for one.
      return wait(
          wanted,
          address,
          states.keySet().stream()
              .filter(other -> other != tid && isWaitingToWrite(other, address))
              .toList());
    }
    List<Integer> readers = holders(address, Resource.READ_LOCK);
    int count = Math.max(memory.integer(address) >>> 3, memory.integer(address + 4));
    return wait(wanted, address, readers.size() <= count ? readers : List.of());
  }

  private boolean isWaitingToWrite(int tid, long address) {
    Hold noted = stateOf(tid).waiting();
    return noted.resource() == Resource.WRITE_LOCK && noted.address() == address;
  }

  private int threadWithHandle(long handle) {
    ProcessImage image = process.image();
    for (int tid : states.keySet()) {
      ThreadHistory thread = image == null || handle == 0 ? null : image.thread(tid);
      if (thread != null && thread.handle() == handle) {
        return tid;
      }
    }
    return 0;
  }

  private List<Integer> holders(long address) {
    return holders(hold -> hold.address() == address);
  }

  private List<Integer> holders(long address, Resource mode) {
    return holders(hold -> hold.address() == address && hold.resource() == mode);
  }

  private List<Integer> holders(Predicate<Hold> wanted) {
    return holds.entrySet().stream()
        .filter(entry -> entry.getValue().stream().anyMatch(wanted))
        .map(Map.Entry::getKey)
        .toList();
  }

  private Wait owned(Resource resource, long address, int owner) {
    return wait(resource, address, owner == 0 ? List.of() : List.of(owner));
  }

  private Wait wait(Resource resource, long address, List<Integer> owners) {
    boolean hasOwnName = resource != Resource.THREAD && !resource.isLoaderLock();
    return new Wait(
        Wait.State.BLOCKED,
        resource,
        address,
        owners,
        hasOwnName ? process.variableAt(address) : "");
  }
}
