package org.initwatch.analysis.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.initwatch.analysis.stalls.Standing;
import org.initwatch.analysis.stalls.Standstill;
import org.initwatch.analysis.stalls.Trail;
import org.initwatch.analysis.stalls.Waiter;
import org.initwatch.analysis.story.Line;
import org.initwatch.analysis.story.Participants;
import org.initwatch.analysis.story.Story;
import org.initwatch.analysis.waits.WaitChain;
import org.initwatch.event.Clue;
import org.initwatch.event.Event;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.finding.Act;
import org.initwatch.finding.Advice;
import org.initwatch.finding.Cause;
import org.initwatch.finding.Evidence;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Fingerprints;
import org.initwatch.finding.Link;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Situation;
import org.initwatch.finding.Verdict;
import org.initwatch.finding.Workaround;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.Span;
import org.initwatch.runtime.Runtimes;

/** Makes a finding of the trail that explains why a process stands still. */
public final class Stall {
  private final Inquiry inquiry;
  private final Standstill.Account account;
  private final Trail trail;
  private final List<Waiter> chain;
  private final Standing home;
  private final List<Story> stories = new ArrayList<>();

  private Stall(Inquiry inquiry, Standstill.Account account) {
    this.inquiry = inquiry;
    this.account = account;
    trail = account.trail();
    chain = trail.threads();
    home = chain.get(0).process();
    IntStream.range(0, chain.size()).forEach(index -> stories.add(tell(index)));
  }

  /** For the processes that were there at the time limit, less those that have a finding. */
  public static List<Finding> atLimit(Inquiry inquiry, Set<ProcessImage> faulty) {
    Event.Timeout timeout = inquiry.run().timeout();
    return timeout == null
        ? List.of()
        : ofSnapshots(
            inquiry,
            ProcessImage::timedOut,
            faulty,
            timeout.lackedProgress()
                ? Facts.Stall.Occasion.NO_PROGRESS
                : Facts.Stall.Occasion.TIME_LIMIT,
            timeout.limitMillis());
  }

  /** The same for the processes that are known from core files. */
  public static List<Finding> inCores(Inquiry inquiry, Set<ProcessImage> faulty) {
    return ofSnapshots(
        inquiry,
        image -> image.core() != null && image.snapshot() != null,
        faulty,
        Facts.Stall.Occasion.CORE,
        0);
  }

  private static List<Finding> ofSnapshots(
      Inquiry inquiry,
      Predicate<ProcessImage> isMeant,
      Set<ProcessImage> faulty,
      Facts.Stall.Occasion occasion,
      long millis) {
    Run run = inquiry.run();
    return new Standstill(
            run, run.images().stream().filter(isMeant).toList(), ProcessImage::snapshot)
        .accounts().stream()
            .filter(account -> !faulty.contains(account.trail().threads().get(0).process().image()))
            .map(account -> new Stall(inquiry, account).finding(occasion, millis))
            .toList();
  }

  /** What is worth saying of surveys: everything if the user asked, and otherwise what alarms. */
  public static List<Finding> ofSurveys(Inquiry inquiry, Map<ProcessImage, Event.Survey> surveys) {
    List<Finding> told = new ArrayList<>();
    for (Standstill.Account account :
        new Standstill(
                inquiry.run(),
                List.copyOf(surveys.keySet()),
                image -> Objects.requireNonNull(surveys.get(image)).snapshot())
            .accounts()) {
      long still =
          Objects.requireNonNull(surveys.get(account.trail().threads().get(0).process().image()))
              .stillMillis();
      if (still == 0 || account.trail().isAlarming()) {
        told.add(
            new Stall(inquiry, account)
                .finding(
                    still == 0 ? Facts.Stall.Occasion.ATTACH : Facts.Stall.Occasion.SUSPICION,
                    still));
      }
    }
    return told;
  }

  private Story tell(int index) {
    Waiter thread = chain.get(index);
    Story story = new Story(thread.process().image(), thread.sample());
    boolean closesCycle = is(Cause.Kind.CYCLE) && trail.cause().number() == index;
    int before = closesCycle ? chain.size() - 1 : index - 1;
    if (before >= 0
        && trail.links().get(before).reason() == Link.Reason.OWNS
        && chain.get(before).waiting().resource().kind().isTaken()) {
      story.holds(chain.get(before).waiting());
    }
    story.endsWith(actor(thread).doing());
    return story;
  }

  private boolean is(Cause.Kind cause) {
    return trail.cause().kind() == cause;
  }

  private boolean endsInDeath() {
    return is(Cause.Kind.DEAD_CHILD) || is(Cause.Kind.OUT_OF_MEMORY);
  }

  private Finding finding(Facts.Stall.Occasion occasion, long millis) {
    Optional<Line> toFix = lineToFix();
    Finding.Origin origin = Origins.of(inquiry.run(), home.image(), null).running(home.program());
    List<String> participants = Participants.of(stories, origin.program());
    Stream<Waiter> others =
        account.processes().stream()
            .flatMap(process -> process.threads().stream())
            .filter(thread -> !chain.contains(thread));
    return new Finding(
        Verdict.STALL,
        RuleId.STALL,
        Evidence.OBSERVED,
        Fingerprints.of(
            RuleId.STALL, participants, List.of(Names.unversioned(origin.program()), likeness())),
        new Facts.Stall(
            occasion,
            millis,
            chain.stream()
                .flatMap(thread -> inquiry.chainsThrough(thread.process().image()).stream())
                .anyMatch(WaitChain::awaitsAlarm),
            stories.stream().flatMap(story -> story.spans().stream()).map(Span::operation).toList(),
            trail.links(),
            trail.cause(),
            home.image().hasShim()),
        List.of(origin),
        participants,
        Stream.concat(chain.stream(), others).map(this::actor).toList(),
        IntStream.range(0, chain.size())
            .mapToObj(index -> stories.get(index).steps(index, toFix.orElse(null)))
            .flatMap(List::stream)
            .toList(),
        home.threads().stream()
            .filter(
                thread ->
                    !chain.contains(thread)
                        && thread.waiting().owners().contains(chain.get(0).sample().tid()))
            .map(this::actor)
            .toList(),
        advice(toFix.map(line -> Story.culpritAt(stories, line)).orElse("")));
  }

  /** Two stalls are one finding only if this is the same. */
  private String likeness() {
    return chain.stream()
            .map(
                thread ->
                    (thread.collective().isPresent() ? "" : thread.waiting().resource().name())
                        + " "
                        + thread.whereabouts())
            .collect(Collectors.joining("; "))
        + " "
        + trail.cause().kind()
        + " "
        + trail.cause().name();
  }

  private Optional<Line> lineToFix() {
    Story last = stories.get(chain.size() - 1);
    if (is(Cause.Kind.FORK)) {
      return last.beginsAtFork();
    } else if (is(Cause.Kind.CYCLE)) {
      int start = (int) trail.cause().number();
      int length = chain.size() - start;
      return Optional.of(
          stories
              .get(
                  start
                      + Blame.heaviest(
                          length, index -> blameOf(start + (index + length - 1) % length)))
              .lineThatChoseToWait());
    }
    return trail.isConclusive()
            && !is(Cause.Kind.STOPPED)
            && !trail.last().sample().shownFrames().isEmpty()
        ? Optional.of(last.lastLine())
        : Optional.empty();
  }

  /** Of the thread that this one waits for. A reader that does not read holds the writer up. */
  private Blame blameOf(int waiter) {
    Resource awaited = chain.get(waiter).waiting().resource();
    boolean isHeld =
        trail.links().get(waiter).reason() == Link.Reason.OWNS
            || awaited.kind() == Resource.Kind.ROOM
            || awaited.kind() == Resource.Kind.FILE_LOCK;
    return isHeld ? Blame.forHolding(awaited) : Blame.NONE;
  }

  private Advice advice(String culprit) {
    Advice usual = Runtimes.advice(culprit, situation(), triggers());
    return trail.last().clues(Clue.Kind.OTHER_SETTING).stream()
        .filter(clue -> trail.cause().kind().isOfGpu())
        .findFirst()
        .map(
            clue ->
                new Advice(
                    culprit,
                    usual.situation(),
                    Workaround.set(clue.name(), clue.detail()),
                    usual.triggers()))
        .orElse(usual);
  }

  private Situation situation() {
    return new Situation(
        RuleId.STALL,
        true,
        is(Cause.Kind.CYCLE)
            ? chain.stream()
                .skip(trail.cause().number())
                .map(thread -> thread.waiting().resource())
                .toList()
            : List.of(),
        stories.stream().flatMap(story -> story.spans().stream()).map(Span::activity).toList(),
        "",
        chain.stream().anyMatch(thread -> !thread.sample().sourceFrames().isEmpty()),
        trail.cause().kind());
  }

  private List<Advice.Trigger> triggers() {
    List<Advice.Trigger> triggers = new ArrayList<>();
    for (int i = 0; i < chain.size(); i++) {
      Standing process = chain.get(i).process();
      triggers.addAll(
          Triggers.of(process.image(), chain.get(i).sample().tid(), stories.get(i).spans()));
      triggers.addAll(Triggers.fromClues(process.background(), chain.get(i).sample()));
      process
          .deaths()
          .forEach(death -> triggers.add(new Advice.ChildKilled(death.child(), death.signal())));
    }
    if (is(Cause.Kind.FORK)) {
      triggers.addAll(
          Triggers.leftBehind(trail.last().process().background(), trail.last().waiting()));
    }
    boolean passesCallback =
        trail.links().stream().anyMatch(link -> link.reason() == Link.Reason.RUNS_CALLBACK);
    // The cause has said these.
    triggers.removeIf(
        trigger ->
            (trigger instanceof Advice.KeptAlive && is(Cause.Kind.KEPT_ALIVE))
                || (trigger instanceof Advice.GpuBusy && !passesCallback)
                || (trigger instanceof Advice.InHandler && is(Cause.Kind.HANDLER))
                || (trigger instanceof Advice.ChildKilled killed
                    && killed.pid() == trail.last().process().image().pid()));
    return triggers.stream().distinct().toList();
  }

  private Finding.Actor actor(Waiter thread) {
    ThreadSample sample = thread.sample();
    Act unseen =
        endsInDeath() && thread == trail.last()
            ? Act.of(Act.Verb.DIED, (int) trail.cause().number())
            : Act.of(Act.Verb.IS_UNSEEN);
    Optional<Act> known =
        Stream.concat(
                thread.clues(Clue.Kind.POLLS).stream()
                    .map(clue -> Act.of(Act.Verb.POLLS, clue.name())),
                thread.clues(Clue.Kind.RETRIES).stream()
                    .map(clue -> Act.of(Act.Verb.RETRIES, clue.name())))
            .findFirst()
            .or(
                () ->
                    thread.collective().map(call -> Act.of(Act.Verb.WAITS_FOR_RANKS, call.name())))
            .or(() -> thread.crash().map(cause -> Act.of(Act.Verb.DIED, (int) cause.number())));
    Finding.Actor actor =
        thread.isUnseen() || known.isPresent()
            ? new Finding.Actor(
                sample.tid(), sample.name(), known.orElse(unseen), sample.shownFrames())
            : Finding.Actor.of(sample);
    return thread.process() == home
        ? actor
        : actor.in(thread.process().image().pid(), thread.process().program());
  }
}
