package org.initwatch.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.initwatch.event.Resource;
import org.jspecify.annotations.Nullable;

/** The requests that threads of one process made while they held something. */
public final class LockOrder {
  /** Identifies a lock. Both modes of an rwlock are one lock, under {@code WRITE_LOCK}. */
  public record Lock(Resource kind, Place place, long generation) {}

  /** A lock as one piece of code took it or asked for it. */
  public record Use(Lock lock, Resource mode, Place site) {}

  /** A request, with the innermost activity it was made in. */
  public record Request(
      ThreadHistory.Moment moment, Use wanted, List<Use> held, @Nullable Span span, long time) {}

  /** A join made under a lock that the joined thread had asked for. */
  public record Join(
      ThreadHistory joiner,
      ThreadHistory joined,
      Use held,
      Place joinSite,
      Place requestSite,
      @Nullable Span span) {}

  final List<Request> requests = new ArrayList<>(0);
  final List<Join> joins = new ArrayList<>(0);
  final Set<Long> handedOver = new HashSet<>(0);

  public List<Request> requests() {
    return Collections.unmodifiableList(requests);
  }

  public List<Join> joins() {
    return Collections.unmodifiableList(joins);
  }

  /** Whether the mutex there is used as a semaphore: locked by one thread, unlocked by another. */
  public boolean isHandedOver(long address) {
    return handedOver.contains(address);
  }
}
