package org.initwatch.runtime.hotspot;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.ProcessImage;
import org.initwatch.runtime.Stacks;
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
    holds.removeIf(hold -> hold.resource().isTakenByManagedCode());
    for (JavaFrame frame : thread.stack().frames()) {
      if (frame.method().name().equals("<clinit>")) {
        holds.add(new Hold(JavaResources.CLASS, frame.method().klass(), 0, frame.stack()));
      }
    }
    for (ThreadSample waiter : waiters) {
      Wait wait = waiter.waiting();
      if (wait.resource().isTakenByManagedCode()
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
    Resource resource = waiter.waiting().resource();
    if (resource == JavaResources.MONITOR) {
      return frame -> frame.locked().contains(waiter.waiting().address());
    } else if (resource == JavaResources.LIBRARY_LOCK) {
      return frame -> frame.method().is("jdk.internal.loader.NativeLibraries", "loadLibrary");
    } else if (resource != JavaResources.LOCK) {
      return frame -> false;
    }
    // Nothing on a stack marks such a lock. The agent knows; else the waiter's class is a guess.
    List<String> known =
        image == null
            ? List.of()
            : owner.holds().stream()
                .filter(hold -> hold.resource() == JavaResources.LOCK)
                .map(hold -> image.place(hold.site()).libraryName())
                .toList();
    List<String> classes = known.isEmpty() ? List.of(Stacks.waitingModule(waiter.frames())) : known;
    return frame -> classes.contains(frame.method().className());
  }
}
