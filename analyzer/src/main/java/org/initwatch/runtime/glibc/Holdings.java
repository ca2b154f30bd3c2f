package org.initwatch.runtime.glibc;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.model.ProcessImage;
import org.initwatch.process.Memory;
import org.initwatch.process.ShimState;
import org.initwatch.runtime.cxx.CxxRuntime;

/** What each thread of a process holds: the shim's notes, checked against the locks themselves. */
final class Holdings {
  private static final int ONCE_STATE = 3;
  private static final int ONCE_RUNNING = 1;

  private final Memory memory;
  private final ProcessImage image;
  private final Map<Integer, List<Hold>> holds = new LinkedHashMap<>();

  Holdings(
      Memory memory,
      ProcessImage image,
      Map<Integer, ShimState> states,
      Map<Long, Resource> loaderLocks) {
    this.memory = memory;
    this.image = image;
    states.forEach(
        (tid, state) ->
            holds.put(
                tid,
                new ArrayList<>(
                    state.holds().stream().filter(hold -> isStillHeld(tid, hold)).toList())));
    loaderLocks.forEach(
        (address, lock) -> {
          List<Hold> owners = holds.get(memory.integer(address + Mutex.OWNER));
          if (owners != null && owners.stream().noneMatch(hold -> hold.address() == address)) {
            owners.add(new Hold(lock, address, 0, 0));
          }
        });
  }

  static boolean isRunningOnce(int value) {
    return (value & ONCE_STATE) == ONCE_RUNNING;
  }

  // The shim notes a mutex before it is had, and misses releases by unwinding or DEEPBIND code.
  private boolean isStillHeld(int tid, Hold hold) {
    Resource resource = hold.resource();
    if (resource == Resource.LOADER_LOCK || resource == Resource.LOADER_LIST_LOCK) {
      return has(hold.address() + Mutex.OWNER, owner -> owner == tid);
    } else if (resource == Resource.MUTEX) {
      return has(
          hold.address() + Mutex.OWNER,
          owner ->
              owner == tid || (owner != 0 && owner == image.forkingThread() && tid == image.pid()));
    } else if (resource == Resource.ONCE) {
      return has(hold.address(), Holdings::isRunningOnce);
    } else if (resource == CxxRuntime.GUARD) {
      return has(hold.address(), CxxRuntime::isPending);
    }
    return resource.kind() != Resource.Kind.LOCK || !image.lockOrder().isHandedOver(hold.address());
  }

  // Nobody holds a lock whose memory is gone.
  private boolean has(long address, IntPredicate test) {
    return memory
        .tryBytes(address, Integer.BYTES)
        .filter(bytes -> test.test(bytes.getInt(0)))
        .isPresent();
  }

  List<Hold> of(int tid) {
    return List.copyOf(holds.getOrDefault(tid, List.of()));
  }

  List<Integer> holders(long address) {
    return holders(hold -> hold.address() == address);
  }

  List<Integer> holders(long address, Resource mode) {
    return holders(hold -> hold.address() == address && hold.resource() == mode);
  }

  private List<Integer> holders(Predicate<Hold> wanted) {
    return holds.entrySet().stream()
        .filter(entry -> entry.getValue().stream().anyMatch(wanted))
        .map(Map.Entry::getKey)
        .toList();
  }
}
