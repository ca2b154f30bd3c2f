package org.initwatch.runtime.hotspot;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** HotSpot's inflated monitors. Any monitor that a thread waits for is inflated. */
final class Monitors {
  private static final int MONITOR_LIMIT = 100_000;
  private static final long UNNAMED_OWNER = 1;
  private static final int LOCK_STACK_SLOTS = 8;

  private final Jvm jvm;
  private final VmStructs vm;

  Monitors(Jvm jvm) {
    this.jvm = jvm;
    this.vm = jvm.vm;
  }

  /** The monitor that the thread is trying to enter, or zero. */
  long wanted(JavaThread thread) {
    return vm.word(
        thread.address(),
        "JavaThread::_current_pending_monitor",
        "Thread::_current_pending_monitor");
  }

  /** The monitor on which the thread is in {@code wait}, or zero. */
  long waitedOn(JavaThread thread) {
    return vm.word(
        thread.address(),
        "JavaThread::_current_waiting_monitor",
        "Thread::_current_waiting_monitor");
  }

  long object(long monitor) {
    return jvm.pointers.behindHandle(monitor + vm.at("ObjectMonitor::_object"));
  }

  /** Empty when it is free, or its owner is a virtual thread that is not mounted. */
  Optional<JavaThread> owner(long monitor) {
    long owner = vm.word(monitor, "ObjectMonitor::_owner");
    if (owner == UNNAMED_OWNER) {
      long object = object(monitor);
      long record =
          vm.has("ObjectMonitor::_stack_locker")
              ? vm.word(monitor, "ObjectMonitor::_stack_locker")
              : 0;
      return jvm.thread(thread -> isOnStack(record, thread) || hasLocked(thread, object));
    }
    if (vm.has("JavaThread::_monitor_owner_id")) {
      return jvm.thread(
          thread ->
              owner != 0 && vm.word(thread.address(), "JavaThread::_monitor_owner_id") == owner);
    }
    return jvm.thread(thread -> thread.address() == owner || isOnStack(owner, thread));
  }

  /** Whether the owner took it before it was inflated, and has not noticed since. */
  boolean hasUnnamedOwner(long monitor) {
    return ownerId(monitor) == UNNAMED_OWNER;
  }

  /** Since JDK 24, the Java id of its owner. */
  long ownerId(long monitor) {
    return vm.word(monitor, "ObjectMonitor::_owner");
  }

  Set<Long> inUse() {
    Set<Long> monitors = new HashSet<>();
    long monitor = vm.word(vm.at("ObjectSynchronizer::_in_use_list"), "MonitorList::_head");
    while (monitor != 0 && monitors.size() < MONITOR_LIMIT && monitors.add(monitor)) {
      monitor = vm.word(monitor, "ObjectMonitor::_next_om");
    }
    return monitors;
  }

  // A monitor that another thread inflated still points at the owner's lock record.
  private boolean isOnStack(long address, JavaThread thread) {
    long base = vm.word(thread.address(), "JavaThread::_stack_base", "Thread::_stack_base");
    long size = vm.word(thread.address(), "JavaThread::_stack_size", "Thread::_stack_size");
    return address < base && address >= base - size;
  }

  private boolean hasLocked(JavaThread thread, long object) {
    if (object == 0 || !vm.has("JavaThread::_lock_stack")) {
      return false;
    }
    long stack = thread.address() + vm.at("JavaThread::_lock_stack");
    long first = stack + vm.at("LockStack::_base[0]");
    long end = thread.address() + vm.integer(stack, "LockStack::_top");
    for (long slot = first; slot < Math.min(end, first + 8 * LOCK_STACK_SLOTS); slot += 8) {
      if (jvm.memory.word(slot) == object) {
        return true;
      }
    }
    return false;
  }
}
