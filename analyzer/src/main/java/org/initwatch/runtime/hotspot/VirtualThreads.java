package org.initwatch.runtime.hotspot;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Virtual threads that are not mounted. They exist only in the heap, in the JDK's containers. */
final class VirtualThreads {
  private static final String CONTAINERS = "jdk.internal.vm.ThreadContainers";
  private static final String ROOT = CONTAINERS + "$RootContainer$TrackingRootContainer";
  private static final int WAITER_WORDS = 8;
  private static final int LOCK_STACK_SLOTS = 8;

  private final Jvm jvm;
  private final Heap heap;
  private @Nullable Set<Long> monitors;

  VirtualThreads(Jvm jvm) {
    this.jvm = jvm;
    this.heap = jvm.heap;
  }

  /** They have no kernel thread, so a snapshot knows each by minus its Java id. */
  int tid(long thread) {
    return -(int) (heap.longField(thread, "tid") & Integer.MAX_VALUE);
  }

  List<Long> unmounted() {
    List<Long> threads = new ArrayList<>();
    boolean hasCarriers =
        jvm.thread(thread -> heap.isA(thread.platformObject(), "jdk.internal.misc.CarrierThread"))
            .isPresent();
    // Carriers retire when they are idle; this thread is started along with the first of them.
    if (hasCarriers
        || jvm.thread(thread -> thread.name().startsWith("VirtualThread-")).isPresent()) {
      for (long klass : jvm.classes()) {
        addMembers(klass, threads);
      }
    }
    threads.removeIf(
        thread ->
            heap.longField(thread, "tid") == 0
                || !heap.isA(thread, "java.lang.VirtualThread")
                || heap.reference(thread, "carrierThread") != 0);
    return threads;
  }

  /** Whether its state is the constant of {@code VirtualThread} with this name. */
  boolean isIn(long thread, String state) {
    long klass = jvm.pointers.classOf(thread);
    int offset = jvm.metadata.fieldOffset(klass, state);
    return offset != 0
        && heap.intField(thread, "state") == jvm.memory.integer(heap.mirror(klass) + offset);
  }

  /** The monitor that a blocked one is trying to enter, or zero. */
  long wantedMonitor(long thread) {
    // The VM's tables do not describe the waiter's record. One of its words is the monitor.
    Set<Long> known = monitors == null ? new Monitors(jvm).inUse() : monitors;
    monitors = known;
    long waiter = heap.longField(thread, "objectWaiter");
    for (long i = 0; waiter != 0 && i < WAITER_WORDS; i++) {
      long word = jvm.memory.word(waiter + 8 * i);
      if (known.contains(word)) {
        return word;
      }
    }
    return 0;
  }

  /** The frames of its newest chunk of stack, which are the innermost. */
  JavaStack stack(long thread) {
    JavaStack stack = new JavaStack(new ArrayList<>(), new ArrayList<>());
    long chunk = chunk(thread);
    if (chunk != 0) {
      long start = contents(chunk);
      jvm.walker.walkFrozen(
          start + 8L * heap.intField(chunk, "sp"),
          start + 8L * heap.intField(chunk, "bottom"),
          stack);
    }
    return stack;
  }

  /**
   * Whether it took the object's monitor uncontended, and so keeps it at the start of its chunk.
   */
  boolean hasLocked(long thread, long object) {
    long chunk = chunk(thread);
    int count =
        chunk == 0 ? 0 : Math.min(heap.intField(chunk, "lockStackSize") & 0xff, LOCK_STACK_SLOTS);
    for (long i = 0; i < count && object != 0; i++) {
      // A collection may have compressed the reference where it lies.
      long slot = contents(chunk) + 8 * i;
      if (jvm.memory.word(slot) == object || jvm.pointers.inHeap(slot) == object) {
        return true;
      }
    }
    return false;
  }

  private long chunk(long thread) {
    // Thread has a field of this name too.
    int continuation = jvm.metadata.ownFieldOffset(jvm.pointers.classOf(thread), "cont");
    return continuation == 0
        ? 0
        : heap.reference(jvm.pointers.inHeap(thread + continuation), "tail");
  }

  // The words of a chunk follow its fields.
  private long contents(long chunk) {
    return chunk + (jvm.vm.integer(jvm.pointers.classOf(chunk), "Klass::_layout_helper") & -8);
  }

  private void addMembers(long klass, List<Long> threads) {
    String name = jvm.metadata.className(klass);
    if (name.equals(ROOT)) {
      threads.addAll(heap.members(heap.staticReference(klass, "VTHREADS")));
    } else if (name.equals(CONTAINERS)) {
      for (long weak : heap.members(heap.staticReference(klass, "CONTAINER_REGISTRY"))) {
        threads.addAll(heap.members(heap.reference(heap.reference(weak, "referent"), "threads")));
      }
    }
  }
}
