package org.initwatch.probe.hotspot;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Stacks;
import org.jspecify.annotations.Nullable;

/**
 * What a Java thread holds, in the probe's terms: the address of such a hold is that of the waits
 * for it, and its site is the stack pointer of the frame that took it.
 */
final class JavaHolds {
  private JavaHolds() {}

  /** Its native holds, the classes that it initialises, and whatever {@code waiters} need of it. */
  static List<Hold> of(
      ThreadSample sample,
      JavaThread thread,
      Collection<ThreadSample> waiters,
      @Nullable ProcessImage image) {
    List<Hold> holds = new ArrayList<>(sample.holds());
    holds.removeIf(hold -> hold.resource().isJava());
    for (JavaFrame frame : thread.stack().frames()) {
      if (frame.method().name().equals("<clinit>")) {
        holds.add(new Hold(Resource.JAVA_CLASS, frame.method().klass(), 0, frame.stack()));
      }
    }
    for (ThreadSample waiter : waiters) {
      Wait wait = waiter.waiting();
      if (wait.resource().isJava()
          && holds.stream().noneMatch(hold -> hold.address() == wait.address())) {
        Predicate<JavaFrame> taker = taker(waiter, sample, image);
        long site =
            thread.stack().frames().stream()
                .filter(taker)
                .mapToLong(JavaFrame::stack)
                .max()
                .orElse(0);
        holds.add(new Hold(wait.resource(), wait.address(), 0, site));
      }
    }
    return holds;
  }

  private static Predicate<JavaFrame> taker(
      ThreadSample waiter, ThreadSample owner, @Nullable ProcessImage image) {
    return switch (waiter.waiting().resource()) {
      case JAVA_MONITOR -> frame -> frame.locked().contains(waiter.waiting().address());
      case JAVA_LIBRARY_LOCK ->
          frame -> frame.method().is("jdk.internal.loader.NativeLibraries", "loadLibrary");
      case JAVA_LOCK -> {
        // Nothing on a stack marks such a lock. The agent knows; else both threads' code is a
        // guess.
        List<String> classes =
            owner.holds().stream()
                .filter(hold -> image != null && hold.resource() == Resource.JAVA_LOCK)
                .map(hold -> image == null ? "" : image.place(hold.site()).libraryName())
                .toList();
        String guess = Stacks.waitingModule(waiter.frames());
        yield frame ->
            classes.isEmpty()
                ? frame.method().className().equals(guess)
                : classes.contains(frame.method().className());
      }
      default -> frame -> false;
    };
  }
}
