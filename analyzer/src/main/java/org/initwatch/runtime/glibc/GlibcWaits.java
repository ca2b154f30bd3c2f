package org.initwatch.runtime.glibc;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Frame;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.event.Wait;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.ThreadHistory;
import org.initwatch.process.Memory;
import org.initwatch.process.ShimState;
import org.initwatch.process.SystemCall;
import org.initwatch.process.UnreadableMemoryException;
import org.initwatch.runtime.FunctionRole;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;
import org.initwatch.runtime.cxx.CxxRuntime;
import org.jspecify.annotations.Nullable;

/** Tells which of glibc's locks a sleeping thread waits for, and who has it. */
public final class GlibcWaits {
  /** A lock's futex, or a joined thread's, lies this near to the address that the shim noted. */
  private static final int OBJECT_BYTES = 4096;

  private static final int ROBUST_OR_SHARED = 0x90;
  private static final int MUTEX_KIND_BITS = 10;
  private static final int TID_MASK = 0x3fffffff;
  private static final int FILE_LOCK_OWNER = 8;

  // An rwlock since glibc 2.25.
  private static final int RWLOCK_BYTES = 56;
  private static final int RWLOCK_READER_SHIFT = 3;
  private static final int RWLOCK_WRITERS = 4;
  private static final int RWLOCK_PHASE_FUTEX = 8;
  private static final int RWLOCK_WRITERS_FUTEX = 12;
  private static final int RWLOCK_WRITER = 24;

  private static final Map<String, Resource> BY_FUNCTION =
      Map.ofEntries(
          Map.entry("pthread_mutex_lock", Resource.MUTEX),
          Map.entry("mtx_lock", Resource.MUTEX),
          Map.entry("pthread_rwlock_rdlock", Resource.READ_LOCK),
          Map.entry("pthread_rwlock_wrlock", Resource.WRITE_LOCK),
          Map.entry("pthread_once", Resource.ONCE),
          Map.entry("call_once", Resource.ONCE),
          Map.entry(CxxRuntime.GUARD_ACQUIRE, CxxRuntime.GUARD),
          Map.entry("pthread_cond_wait", Resource.CONDITION),
          Map.entry("cnd_wait", Resource.CONDITION),
          Map.entry("pthread_cond_destroy", Resource.CONDITION_WAITERS),
          Map.entry("sem_wait", Resource.SEMAPHORE),
          Map.entry("pthread_barrier_wait", Resource.BARRIER));

  private final ProbedProcess process;
  private final ProcessImage image;
  private final Memory memory;
  private final Map<Integer, ShimState> states;
  private final Map<Long, Resource> loaderLocks;
  private final Holdings holdings;

  /** {@code states} has every thread of the process, by its own id. */
  public GlibcWaits(ProbedProcess process, Map<Integer, ShimState> states) {
    this.process = process;
    this.image = Objects.requireNonNullElse(process.image(), ProcessImage.unrecorded(0, 0));
    this.memory = process.memory();
    this.states = states;
    this.loaderLocks = LoaderLocks.of(process);
    this.holdings = new Holdings(memory, image, states, loaderLocks);
  }

  public ShimState stateOf(int tid) {
    return states.getOrDefault(tid, ShimState.NONE);
  }

  public List<Hold> holdsOf(int tid) {
    return holdings.of(tid);
  }

  /** Whether a futex is that of a loader lock, or of the call that the shim says a thread is in. */
  public boolean isOfKnownCall(int tid, long futex) {
    return loaderLocks.containsKey(futex) || isInside(futex, stateOf(tid).waiting(), OBJECT_BYTES);
  }

  /** For a thread in a futex wait with no time limit. */
  public Wait blocked(int tid, SystemCall call, List<Frame> frames) {
    try {
      return decode(tid, call, frames);
    } catch (UnreadableMemoryException e) {
      return Wait.of(Wait.State.EXTERNAL, "a futex that cannot be read");
    }
  }

  private Wait decode(int tid, SystemCall call, List<Frame> frames) {
    long word = call.futexAddress();
    if (process.architecture().withoutTag(word) != word) {
      process.noteLimit("a thread waits on a tagged pointer, whose lock cannot be followed on Arm");
      return Wait.of(Wait.State.EXTERNAL, "a futex behind a tagged pointer");
    }
    if (!call.isPrivateFutex() && process.mappings().isShared(word)) {
      return Wait.of(Wait.State.EXTERNAL, "a futex that other processes share");
    }
    if (call.inheritsPriority()) {
      return owned(Resource.MUTEX, word, memory.integer(word) & TID_MASK);
    }
    if (memory.integer(word) != call.expectedValue()) {
      return Wait.of(Wait.State.RUNNING, "");
    }
    Resource loaderLock = loaderLocks.get(word);
    if (loaderLock != null) {
      return owned(loaderLock, word, memory.integer(word + Mutex.OWNER));
    }
    int joined =
        call.isPrivateFutex() ? 0 : ThreadBlocks.on(process.architecture()).ownerOf(memory, word);
    if (joined != tid && states.containsKey(joined)) {
      return owned(Resource.THREAD, word, joined);
    }
    Hold noted = stateOf(tid).waiting();
    if (noted.resource() == Resource.THREAD && isInside(word, noted, OBJECT_BYTES)) {
      return owned(Resource.THREAD, word, threadWithHandle(noted.address()));
    }
    boolean isNoted = isInside(word, noted, isRwlock(noted.resource()) ? RWLOCK_BYTES : 1);
    Resource resource = isNoted ? noted.resource() : byFunction(frames);
    return isRwlock(resource)
        ? rwlock(tid, resource, isNoted ? noted.address() : rwlockAround(word))
        : onOneWord(tid, resource, call, frames);
  }

  private Wait onOneWord(int tid, Resource resource, SystemCall call, List<Frame> frames) {
    long word = call.futexAddress();
    boolean isContendedLock = call.isPlainWait() && call.expectedValue() == Mutex.CONTENDED;
    if (resource == Resource.MUTEX) {
      return mayAwaitHandOver(tid, word, frames) ? wait(resource, word, List.of()) : mutex(word);
    } else if (resource == Resource.CONDITION && isContendedLock && isHeldMutex(word)) {
      return mutex(word); // It has been woken, and needs its mutex back.
    } else if (resource == Resource.CONDITION) {
      return condition(tid, word, frames);
    } else if (resource == Resource.ONCE
        && !(call.isPlainWait() && Holdings.isRunningOnce(call.expectedValue()))) {
      return wait(Resource.FUTEX, word, List.of());
    } else if (resource == Resource.FUTEX && isContendedLock && sleepsInGlibc(frames)) {
      return internalLock(word);
    }
    return wait(resource, word, resource.isInitialisation() ? holdings.holders(word) : List.of());
  }

  private Wait condition(int tid, long word, List<Frame> frames) {
    Resource meant = CxxRuntime.behindCondition(frames);
    Hold noted = stateOf(tid).waiting();
    if (meant == null) {
      return wait(Resource.CONDITION, word, List.of());
    }
    // Which one it is cannot be told without the shim, so no two waits count as the same.
    return noted.resource() == meant
        ? wait(meant, noted.address(), holdings.holders(noted.address()))
        : new Wait(Wait.State.BLOCKED, meant, frames.get(0).stack(), List.of(), "");
  }

  /** Whether a thread waits for a mutex that it has locked itself. */
  public boolean isOwnMutex(int tid, Wait wait) {
    return wait.resource() == Resource.MUTEX
        && memory
            .tryBytes(wait.address() + Mutex.OWNER, Integer.BYTES)
            .filter(owner -> owner.getInt(0) == tid)
            .isPresent();
  }

  /** For a running thread: the spin lock that it is waiting for, or null. */
  public @Nullable Wait spinLock(int tid) {
    Hold noted = stateOf(tid).waiting();
    long address = noted.address();
    boolean isTaken =
        noted.resource() == Resource.SPIN_LOCK
            && !process.mappings().isShared(address)
            && memory
                .tryBytes(address, Integer.BYTES)
                .filter(it -> isTakenSpinLock(it.getInt(0)))
                .isPresent();
    return isTaken
        ? new Wait(
            Wait.State.SPINNING,
            Resource.SPIN_LOCK,
            address,
            holdings.holders(address),
            process.variableAt(address))
        : null;
  }

  private boolean isTakenSpinLock(int value) {
    return switch (process.architecture().processor()) {
      case X86_64 -> value <= 0;
      case AARCH64 -> value != 0;
    };
  }

  private static boolean isInside(long futex, Hold object, int bytes) {
    return Long.compareUnsigned(futex - object.address(), bytes) < 0;
  }

  private static boolean isRwlock(Resource resource) {
    return resource == Resource.READ_LOCK || resource == Resource.WRITE_LOCK;
  }

  private static boolean sleepsInGlibc(List<Frame> frames) {
    return !frames.isEmpty()
        && Runtimes.isSupportLibrary(frames.get(0).module())
        && Runtimes.roleOf(frames.get(0).function()) != FunctionRole.RAW_SYSTEM_CALL;
  }

  private static Resource byFunction(List<Frame> frames) {
    for (Frame frame : frames) {
      // Stripped glibc has no name for its slow paths, but their caller's call instruction does.
      Resource resource = BY_FUNCTION.get(frame.callee());
      boolean inside = Runtimes.isSupportLibrary(frame.module());
      resource = resource == null && inside ? BY_FUNCTION.get(frame.function()) : resource;
      if (resource != null || !inside) {
        return resource == null ? Resource.FUTEX : resource;
      }
    }
    return Resource.FUTEX;
  }

  private boolean isHeldMutex(long word) {
    return holdings.holders(word).size() == 1
        && states.containsKey(memory.integer(word + Mutex.OWNER))
        && memory.integer(word + Mutex.KIND) >>> MUTEX_KIND_BITS == 0;
  }

  // Old code uses a mutex as a semaphore: it locks it twice, and another thread unlocks it. Unlike
  // a callback that locks again, it has returned from, or is still in, the function that locked.
  private boolean mayAwaitHandOver(int tid, long address, List<Frame> frames) {
    if (memory.integer(address + Mutex.OWNER) != tid
        || image.lockOrder().isHandedOver(address)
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
        || !(Runtimes.roleOf(locker.nameAt(site)) == FunctionRole.GLUE
            || frames.stream()
                .filter(frame -> !Runtimes.isSupportLibrary(frame.module()))
                .skip(1)
                .anyMatch(
                    frame ->
                        frame.module().equals(locker.path())
                            && frame.functionOffset() <= site - locker.base()
                            && site - locker.base() <= frame.offset()));
  }

  private Wait mutex(long address) {
    int kind = memory.integer(address + Mutex.KIND);
    if ((kind & ROBUST_OR_SHARED) != 0 && process.mappings().isShared(address)) {
      return Wait.of(Wait.State.EXTERNAL, "a mutex that other processes share");
    }
    if (image.lockOrder().isHandedOver(address)) {
      return wait(Resource.SEMAPHORE, address, List.of());
    }
    int owner = memory.integer(address + Mutex.OWNER);
    if (states.containsKey(owner)) {
      return owned(Resource.MUTEX, address, owner);
    }
    // A mutex locked before a fork has the parent's thread id in it.
    List<Integer> holders = holdings.holders(address);
    boolean mayBeUnlisted =
        !image.hasShim()
            || owner == image.forkingThread()
            || states.values().stream().anyMatch(ShimState::hasUnlistedHolds);
    return holders.isEmpty() && !mayBeUnlisted
        ? owned(Resource.MUTEX, address, owner)
        : wait(Resource.MUTEX, address, holders);
  }

  // Of glibc's own locks only a FILE's names its owner, by handle.
  private Wait internalLock(long address) {
    int owner = memory.tryWord(address + FILE_LOCK_OWNER).map(this::threadWithHandle).orElse(0);
    return owned(Resource.MUTEX, address, owner);
  }

  private static long rwlockAround(long word) {
    return word - (word % Long.BYTES == 0 ? RWLOCK_PHASE_FUTEX : RWLOCK_WRITERS_FUTEX);
  }

  private Wait rwlock(int tid, Resource wanted, long address) {
    int writer = memory.integer(address + RWLOCK_WRITER);
    List<Integer> writers =
        states.containsKey(writer)
            ? List.of(writer)
            : holdings.holders(address, Resource.WRITE_LOCK);
    if (!writers.isEmpty() && !image.lockOrder().isHandedOver(address)) {
      return wait(wanted, address, writers);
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
    List<Integer> readers = holdings.holders(address, Resource.READ_LOCK);
    int count =
        Math.max(
            memory.integer(address) >>> RWLOCK_READER_SHIFT,
            memory.integer(address + RWLOCK_WRITERS));
    return wait(wanted, address, readers.size() <= count ? readers : List.of());
  }

  private boolean isWaitingToWrite(int tid, long address) {
    Hold noted = stateOf(tid).waiting();
    return noted.resource() == Resource.WRITE_LOCK && noted.address() == address;
  }

  private int threadWithHandle(long handle) {
    for (int tid : states.keySet()) {
      ThreadHistory thread = handle == 0 ? null : image.thread(tid);
      if (thread != null && thread.handle() == handle) {
        return tid;
      }
    }
    return 0;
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
