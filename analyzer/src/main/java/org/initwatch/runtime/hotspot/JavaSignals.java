package org.initwatch.runtime.hotspot;

import java.util.List;
import org.initwatch.event.Signals;

/** Finds the signals for which a JVM would run the program's own Java code. */
final class JavaSignals {
  private JavaSignals() {}

  /** Those with a handler set through {@code sun.misc.Signal}, or that start a shutdown hook. */
  static long of(Jvm jvm) {
    long signals = 0;
    for (long klass : jvm.classes()) {
      String name = jvm.metadata.className(klass);
      if (name.equals("jdk.internal.misc.Signal")) {
        signals |= withHandlers(jvm.heap, jvm.heap.staticReference(klass, "handlers"));
      } else if (name.equals("java.lang.ApplicationShutdownHooks")
          && hasOwnHook(jvm.heap, jvm.heap.staticReference(klass, "hooks"))) {
        signals |= HotSpotProbe.SHUTDOWN_SIGNALS;
      }
    }
    return signals;
  }

  private static long withHandlers(Heap heap, long hashtable) {
    long signals = 0;
    for (long entry : heap.entries(hashtable)) {
      int number = heap.intField(heap.reference(entry, "key"), "number");
      String handler = heap.className(heap.reference(entry, "value"));
      if (number >= 1 && number <= Long.SIZE && !handler.startsWith("java.lang.Terminator")) {
        signals |= Signals.of(number);
      }
    }
    return signals;
  }

  // The map is an IdentityHashMap, whose table has keys and values side by side.
  private static boolean hasOwnHook(Heap heap, long hooks) {
    for (long thread : heap.elements(heap.reference(hooks, "table"))) {
      long holder = heap.reference(thread, "holder");
      long task = holder == 0 ? heap.reference(thread, "target") : heap.reference(holder, "task");
      for (long object : List.of(thread, task)) {
        // A FutureTask or the like wraps the program's code.
        String name = heap.className(object);
        if (object != 0
            && (!HotSpotRuntime.isJdkClass(name) || name.startsWith("java.util.concurrent."))) {
          return true;
        }
      }
    }
    return false;
  }
}
