package org.initwatch.runtime.hotspot;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.initwatch.process.AddressSpace;
import org.initwatch.process.Memory;

/** One look at a JVM: its threads, and readers whose caches last no longer than the look. */
final class Jvm {
  private static final int THREAD_LIMIT = 50_000;

  final Memory memory;
  final VmStructs vm;
  final Pointers pointers;
  final Metadata metadata;
  final Heap heap;
  final JavaStackWalker walker;
  final List<JavaThread> threads = new ArrayList<>();
  private List<Long> classes = List.of();
  private List<Long> beingInitialised = List.of();

  Jvm(AddressSpace space, Memory memory, VmStructs vm, Pointers pointers) {
    this.memory = memory;
    this.vm = vm;
    this.pointers = pointers;
    this.metadata = new Metadata(memory, vm);
    this.heap = new Heap(memory, vm, pointers, metadata);
    this.walker = new JavaStackWalker(space, memory, vm, pointers, metadata);
    long list = vm.word(0, "ThreadsSMRSupport::_java_thread_list");
    int count = Math.min(vm.integer(list, "ThreadsList::_length"), THREAD_LIMIT);
    long array = vm.word(list, "ThreadsList::_threads");
    for (long i = 0; i < count; i++) {
      threads.add(readThread(memory.word(array + 8 * i)));
    }
  }

  /** Every loaded class. */
  List<Long> classes() {
    if (classes.isEmpty()) {
      classes = metadata.classes();
    }
    return classes;
  }

  List<Long> classesBeingInitialised() {
    if (beingInitialised.isEmpty()) {
      beingInitialised =
          classes().stream().filter(klass -> metadata.initialiser(klass) != 0).toList();
    }
    return beingInitialised;
  }

  Optional<JavaThread> thread(Predicate<JavaThread> wanted) {
    return threads.stream().filter(wanted).findFirst();
  }

  /** The name of a {@code java.lang.Thread}; virtual threads often have only a number. */
  String threadName(long object) {
    String name = heap.text(heap.reference(object, "name"));
    return name.isEmpty() && heap.isA(object, "java.lang.VirtualThread")
        ? "virtual thread #" + heap.longField(object, "tid")
        : name;
  }

  private JavaThread readThread(long address) {
    long system = vm.word(address, "JavaThread::_osthread", "Thread::_osthread");
    long platform = pointers.behindHandle(address + vm.at("JavaThread::_threadObj"));
    long mounted =
        vm.has("JavaThread::_vthread")
            ? pointers.behindHandle(address + vm.at("JavaThread::_vthread"))
            : 0;
    long object = mounted != 0 ? mounted : platform;
    return new JavaThread(
        address,
        vm.integer(system, "OSThread::_thread_id"),
        threadName(object),
        mode(vm.integer(address, "JavaThread::_thread_state")),
        platform,
        object,
        walker.walk(address));
  }

  private JavaThread.Mode mode(int state) {
    if (state == vm.constant("_thread_in_native")) {
      return JavaThread.Mode.NATIVE;
    }
    return state == vm.constant("_thread_blocked")
        ? JavaThread.Mode.BLOCKED
        : JavaThread.Mode.ACTIVE;
  }
}
