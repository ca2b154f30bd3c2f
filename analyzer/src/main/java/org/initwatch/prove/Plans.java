package org.initwatch.prove;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.ResourceCodes;
import org.initwatch.finding.Act;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Side;
import org.initwatch.model.Forcing;
import org.initwatch.model.JavaSite;
import org.initwatch.model.LockOrder.Use;
import org.initwatch.prove.Plan.Claim;
import org.initwatch.prove.Plan.Party;
import org.initwatch.prove.Plan.Stop;
import org.initwatch.runtime.Stacks;

/** The ways to force a hazard, likeliest first. */
final class Plans {
  private static final Duration MARGIN = Duration.ofMillis(1500);
  private static final int ENTRIES_PER_CYCLE = 2;
  private static final int GATES_PER_CYCLE = 2;

  private Plans() {}

  /** None for a hazard that no schedule brings about. */
  static List<Plan> of(Finding hazard) {
    if (hazard.facts() instanceof Facts.ClassCycle cycle) {
      return cycle.walks().stream()
          .limit(ENTRIES_PER_CYCLE)
          .flatMap(walk -> withSecondThread(walk, cycle.process().program()))
          .distinct()
          .toList();
    }
    return hazard.facts() instanceof Facts.Schedule schedule
        ? withOwnThreads(hazard, schedule.sides())
        : List.of();
  }

  /** The classes that a hazard or a deadlock has in its cycle. */
  static Set<String> classesOf(Finding finding) {
    return finding.threads().stream()
        .map(Finding.Actor::doing)
        .filter(act -> act.resource().isClassInitialisation())
        .map(Act::name)
        .collect(Collectors.toSet());
  }

  private static Stream<Plan> withSecondThread(Forcing.Walk walk, String program) {
    String outer = walk.cycle().outer();
    Plan inInner =
        new Plan(
            program,
            Duration.ZERO,
            List.of(),
            List.of(Stop.inInitialiser("supply", walk.cycle().inner(), outer)));
    // A thread that came in by the subclass has claimed that already. So the other must be first
    // in the superclass.
    Optional<Plan> inOuter =
        walk.stack().stream()
            .dropWhile(frame -> !(frame.isInitialiser() && frame.module().equals(outer)))
            .skip(1)
            .filter(frame -> walk.cycle().closer().isEmpty() && !Stacks.isSupport(frame))
            .findFirst()
            .map(
                caller ->
                    new Plan(
                        program,
                        Duration.ZERO,
                        List.of(),
                        List.of(
                            Stop.at("supply-and-hold", outer, caller),
                            Stop.inInitialiser("receive", "", outer))));
    return Stream.concat(Stream.of(inInner), inOuter.stream());
  }

  private static List<Plan> withOwnThreads(Finding hazard, List<Side> sides) {
    List<Party> parties = new ArrayList<>();
    List<Stop> stops = new ArrayList<>();
    for (int i = 0; i < sides.size(); i++) {
      String heldName = hazard.threads().get((i + sides.size() - 1) % sides.size()).doing().name();
      parties.add(partyOf(sides.get(i), heldName, Integer.toString(i), stops));
    }
    LongSummaryStatistics times = sides.stream().mapToLong(Side::time).summaryStatistics();
    // The joined thread's request has no time of its own, and may be as old as the thread.
    long earliest =
        hazard.rule() == RuleId.JOIN_UNDER_LOCK
            ? sides.get(1).thread().startTime()
            : times.getMin();
    Duration limit = Duration.ofNanos((times.getMax() - earliest) * 3 / 2).plus(MARGIN);
    Plan plain = new Plan(sides.get(0).process().program(), limit, parties, stops);
    List<Plan> gated =
        IntStream.range(0, sides.size())
            .boxed()
            .sorted(Comparator.comparingLong(index -> sides.get(index).time()))
            .filter(
                index ->
                    !parties.get(index).held().equals(Claim.NOTHING)
                        && hazard.rule() != RuleId.JOIN_UNDER_LOCK)
            .limit(GATES_PER_CYCLE)
            .map(index -> gated(plain, sides, index))
            .toList();
    Plan fromTheStart = plain.with(parties.stream().map(Party::fromTheStart).toList());
    // A thread that waits with the interpreter's lock keeps the later ones from their places.
    boolean gatesFirst =
        sides.stream()
            .min(Comparator.comparingLong(Side::time))
            .filter(Plans::holdsInterpreter)
            .isPresent();
    return Stream.of(gatesFirst ? gated : List.<Plan>of(), List.of(plain, fromTheStart), gated)
        .flatMap(List::stream)
        .distinct()
        .toList();
  }

  private static boolean holdsInterpreter(Side side) {
    Use held = side.held();
    return held != null && held.mode().kind() == Resource.Kind.INTERPRETER_LOCK;
  }

  /** One thread waits before its first lock, in case the others need that on their way. */
  private static Plan gated(Plan plan, List<Side> sides, int index) {
    Side side = sides.get(index);
    Side other = sides.get((index + 1) % sides.size());
    List<Party> parties = new ArrayList<>(plan.parties());
    // Every thread takes the interpreter's lock at one site.
    parties.set(
        index,
        holdsInterpreter(side)
            ? parties
                .get(index)
                .gated(
                    Keys.lineageOf(side.thread(), side.process()),
                    Keys.lineageOf(other.thread(), side.process()))
            : parties.get(index).gated(0, 0));
    return plan.with(parties);
  }

  private static Party partyOf(Side side, String heldName, String number, List<Stop> stops) {
    Use held = side.held();
    Use wanted = side.wanted();
    if (held != null && held.mode().isClassInitialisation()) {
      return inClass(side, held, heldName, number, stops);
    }
    Claim first = held == null ? Claim.NOTHING : claimOf(held);
    if (wanted == null) {
      return new Party(first, new Claim(codeOf(Resource.THREAD), 0, 0), 0, 0, 0, 0);
    }
    if (held != null
        && held.mode() == Resource.LOADER_LOCK
        && wanted.mode().isLoaderLock()
        && wanted.site().equals(held.site())) {
      // The load asks for this lock by itself, so the last chance is before the load.
      return new Party(Claim.NOTHING, first, Plan.CLAIMS_LATER, 0, 0, 0);
    }
    Optional<Frame> caller = javaCallerBefore(side, wanted);
    caller.ifPresent(frame -> stops.add(Stop.at("arrive", number, frame)));
    return caller.isPresent()
        ? new Party(first, Claim.NOTHING, 0, 0, 0, 0)
        : new Party(first, claimOf(wanted), 0, earlierArrivals(side), 0, 0);
  }

  private static Party inClass(
      Side side, Use held, String className, String number, List<Stop> stops) {
    JavaSite site = held.site().java();
    boolean ranInitialiser =
        site != null && site.frame().isInitialiser() && site.className().equals(className);
    // Of a thread that only used the class, the stack begins with what it would have run there.
    List<Frame> stack = side.stack();
    int used = site == null ? -1 : stack.lastIndexOf(site.frame());
    boolean hasCode =
        ranInitialiser
            || stack.stream()
                .anyMatch(frame -> frame.isInitialiser() && frame.module().equals(className));
    Optional<Frame> user =
        stack.stream()
            .skip(Math.max(0, used))
            .filter(frame -> !Stacks.isSupport(frame))
            .findFirst()
            .or(() -> Optional.ofNullable(site).map(JavaSite::frame));
    if (hasCode || user.isEmpty()) {
      stops.add(Stop.inInitialiser("arrive", number, className));
      return new Party(Claim.NOTHING, Claim.NOTHING, 0, 0, 0, 0);
    }
    stops.add(Stop.at("arrive", number, user.orElseThrow()));
    return new Party(Claim.NOTHING, Claim.NOTHING, Plan.CLAIMS_LATER, 0, 0, 0);
  }

  /** The agent hears of a class's use, and of a synchronized method, only once it is had. */
  private static Optional<Frame> javaCallerBefore(Side side, Use wanted) {
    JavaSite site = wanted.site().java();
    if (site == null || !(wanted.mode().isClassInitialisation() || site.isOfWholeMethod())) {
      return Optional.empty();
    }
    return side.stack().stream()
        .skip(site.isOfWholeMethod() ? 1 : 0)
        .filter(frame -> !Stacks.isSupport(frame))
        .findFirst();
  }

  private static Claim claimOf(Use use) {
    return use.mode().kind() == Resource.Kind.INTERPRETER_LOCK
        ? new Claim(codeOf(use.mode()), 0, 0)
        : new Claim(codeOf(use.mode()), Keys.of(use.site()), Keys.of(use.lock()));
  }

  private static long codeOf(Resource resource) {
    return ResourceCodes.ALL.indexOf(resource);
  }

  /** How often other locks, or other threads, were in the same position before. */
  private static long earlierArrivals(Side side) {
    Use held = side.held();
    Use wanted = side.wanted();
    if (held == null || wanted == null) {
      return 0;
    }
    return side.process().lockOrder().requests().stream()
        .filter(
            request ->
                request.time() < side.time() && claimOf(request.wanted()).equals(claimOf(wanted)))
        .flatMap(
            request ->
                request.held().stream()
                    .filter(use -> claimOf(use).equals(claimOf(held)))
                    .map(use -> List.of(request.moment(), use.lock(), request.wanted().lock())))
        .filter(arrival -> !arrival.get(1).equals(arrival.get(2)))
        .distinct()
        .count();
  }
}
