package org.initwatch.analysis.waits;

import java.util.List;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Releaser;
import org.initwatch.event.Resource;
import org.initwatch.event.Signals;
import org.initwatch.event.Wait;
import org.initwatch.runtime.Stacks;

/**
 * Decides whether a wait can still end: its own word on that, narrowed by its stack and process.
 */
final class Releasers {
  private Releasers() {}

  /** {@code alive} are the threads of its process that can act. */
  static boolean canRelease(Node node, List<Node> alive) {
    return switch (of(node)) {
      case OUTSIDE -> true;
      case NOBODY -> false;
      case OWNERS -> node.owners.stream().noneMatch(Node::isStuck);
      case LIBRARY_THREAD -> anyMayBeIn(Stacks.waitingModule(node.frames()), alive);
      case ANY_THREAD -> !alive.isEmpty();
      case ANY_THREAD_OR_HANDLER -> !alive.isEmpty() || signalsThatEnd(node) != 0;
    };
  }

  private static Releaser of(Node node) {
    Wait wait = node.waiting();
    if (wait.state() == Wait.State.PAUSED || !node.owners.isEmpty()) {
      return wait.releaser();
    }
    if (wait.ownersPid() != 0) {
      return Releaser.OUTSIDE; // Nothing is known of that process.
    }
    if (node.isOrphaned()) {
      return Releaser.NOBODY;
    }
    Event.Snapshot snapshot = node.process().snapshot();
    boolean reenters = Stacks.reentersThroughLoader(node.frames());
    if (!snapshot.allThreads() || (wait.state() == Wait.State.POLLING && !reenters)) {
      return Releaser.OUTSIDE;
    }
    Resource.Kind kind = wait.resource().kind();
    if (kind == Resource.Kind.FLAG && reenters) {
      return Releaser.LIBRARY_THREAD;
    }
    // A GPU or the kernel can write the word that a loop is reading.
    return kind == Resource.Kind.FLAG && snapshot.mapsDevice() ? Releaser.OUTSIDE : kind.releaser();
  }

  private static boolean anyMayBeIn(String library, List<Node> threads) {
    return threads.stream()
        .map(Node::frames)
        .anyMatch(
            frames ->
                frames.isEmpty()
                    || frames.stream().anyMatch(frame -> frame.module().equals(library)));
  }

  private static long signalsThatEnd(Node node) {
    // A core shows no handlers. One may post any semaphore, but has no business with other waits.
    if (node.process().isOfCore()) {
      return node.awaited().kind() == Resource.Kind.WAKE_UP ? Signals.ALL : 0;
    }
    long waking = node.process().wakingSignals();
    long own = node.process().snapshot().programSignals();
    return node.waiting().state() == Wait.State.PAUSED
        ? waking | own
        : (waking & ~Signals.TERMINATION) | (own & ownSignalsThatCount(node));
  }

  private static long ownSignalsThatCount(Node node) {
    return switch (node.awaited().kind()) {
      case OTHER_THREADS -> 0;
      // A function that spins inside a call of itself wants its own lock.
      case FLAG -> Stacks.reentersFunction(node.frames()) ? 0 : Signals.ALL;
      // POSIX lets no handler signal one. Some do all the same, but not a crash handler.
      case CONDITION ->
          node.frames().stream().allMatch(Frame::isNative) ? ~Signals.FAULTS : Signals.ALL;
      default -> Signals.ALL;
    };
  }
}
