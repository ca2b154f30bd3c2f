package org.initwatch.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.event.Resource;
import org.jspecify.annotations.Nullable;

/** The requests and joins that threads of one process made while they held something. */
public final class LockOrder {
  /** Identifies a lock. Both modes of an rwlock are one lock, under {@code WRITE_LOCK}. */
  public record Lock(Resource type, Place place, long generation) {}

  /** A lock as one piece of code took it or asked for it. */
  public record Use(Lock lock, Resource mode, Place site) {
    /** Whether the two are of one lock, and cannot both have it. */
    public boolean excludes(Use other) {
      return lock.equals(other.lock) && !sharesWith(other);
    }

    public boolean sharesWith(Use other) {
      return mode == Resource.READ_LOCK && other.mode == Resource.READ_LOCK;
    }
  }

  /** A request, with the innermost activity it was made in. */
  public record Request(
      ThreadHistory.Moment moment,
      Turn turn,
      Use wanted,
      List<Use> held,
      @Nullable Span span,
      long time) {}

  /**
   * A wait for another thread.
   *
   * @param asked what that thread had asked for since it last woke or created another
   * @param conditionMutexes the addresses that either thread last gave to a condition wait
   */
  public record Join(
      ThreadHistory joiner,
      ThreadHistory joined,
      Place site,
      List<Use> held,
      List<Use> asked,
      List<Long> conditionMutexes,
      @Nullable Span span,
      long time) {}

  private record Order(ThreadHistory thread, Use wanted, List<Use> held) {
    static Order of(Request request) {
      return new Order(request.moment.thread(), request.wanted, request.held);
    }
  }

  private static final long NOT_YET = Long.MAX_VALUE;

  /** By {@link Order} or {@link Join}. */
  private final Map<Record, Callers> callers = new HashMap<>(0);

  final Map<Lock, Place> makers = new HashMap<>(0);

  final List<Request> requests = new ArrayList<>(0);
  final List<Join> joins = new ArrayList<>(0);

  /** For each address, when the last lock there that was handed over ceased to exist. */
  final Map<Long, Long> handedOverUntil = new HashMap<>(0);

  /** Addresses at which one such lock follows another, as in a pool of jobs. These never expire. */
  private final Set<Long> habitual = new HashSet<>(0);

  public List<Request> requests() {
    return Collections.unmodifiableList(requests);
  }

  public List<Join> joins() {
    return Collections.unmodifiableList(joins);
  }

  /** Those of the first time that its thread made this request; null if they were not recorded. */
  public @Nullable Callers callersOf(Request request) {
    return callers.get(Order.of(request));
  }

  public @Nullable Callers callersOf(Join join) {
    return callers.get(join);
  }

  Callers addCallers(Request request) {
    return callers.computeIfAbsent(
        Order.of(request), unused -> new Callers(request.moment.thread().tid(), request.time));
  }

  Callers addCallers(Join join) {
    return callers.computeIfAbsent(join, unused -> new Callers(join.joiner.tid(), join.time));
  }

  /** The code that initialised a native lock, if that is known. */
  public @Nullable Place makerOf(Lock lock) {
    return makers.get(new Lock(Resource.NONE, lock.place, lock.generation));
  }

  /** Whether the lock there is used as a semaphore: locked by one thread, unlocked by another. */
  public boolean isHandedOver(long address) {
    return wasHandedOver(address, NOT_YET);
  }

  /** Whether the lock that was there at a time may have been used so, before or afterwards. */
  public boolean wasHandedOver(long address, long time) {
    Long until = handedOverUntil.get(address);
    return until != null && time <= until;
  }

  void handOver(long address) {
    Long until = handedOverUntil.put(address, NOT_YET);
    if (until != null && until != NOT_YET) {
      habitual.add(address);
    }
  }

  /** A parent may renew a lock after the fork, but before its child's first record. */
  void inheritHandOvers(LockOrder parent) {
    parent.handedOverUntil.keySet().forEach(this::handOver);
    habitual.addAll(parent.habitual);
  }

  void renew(long address, long time) {
    if (!habitual.contains(address)) {
      handedOverUntil.replace(address, NOT_YET, time);
    }
  }
}
