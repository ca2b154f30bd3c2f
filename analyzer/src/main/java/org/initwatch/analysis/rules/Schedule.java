package org.initwatch.analysis.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.initwatch.event.Activity;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Language;
import org.initwatch.event.Resource;
import org.initwatch.finding.Act;
import org.initwatch.finding.Advice;
import org.initwatch.finding.Evidence;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Side;
import org.initwatch.finding.Step;
import org.initwatch.finding.Subject;
import org.initwatch.finding.Verdict;
import org.initwatch.model.JavaSite;
import org.initwatch.model.LockOrder.Request;
import org.initwatch.model.LockOrder.Use;
import org.initwatch.model.Names;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.initwatch.runtime.LibraryRole;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/** Writes down a schedule that would hang: threads take their locks, and then each waits. */
final class Schedule {
  private final Inquiry inquiry;
  private final ProcessImage process;
  private final List<Side> sides;
  private final LockNames names;

  /** Each side waits for the next. */
  Schedule(Inquiry inquiry, List<Side> sides) {
    this.inquiry = inquiry;
    this.process = sides.get(0).process();
    this.sides = sides;
    this.names = new LockNames(inquiry, process, sides);
  }

  /** A side that asks for a lock. */
  static Side sideOf(Inquiry inquiry, ProcessImage process, Use held, Request request) {
    Use wanted = request.wanted();
    return new Side(
        process,
        request.moment().thread(),
        held,
        wanted,
        isLinking(held, wanted) ? held.site() : wanted.site(),
        inquiry.callers(process, process.lockOrder().callersOf(request)),
        request.span(),
        request.time());
  }

  /** Whether a virtual machine made the request, to link the code that holds the lock. */
  static boolean isLinking(@Nullable Use held, @Nullable Use wanted) {
    return held != null
        && wanted != null
        && Runtimes.roleOfLibrary(wanted.site().libraryName()) == LibraryRole.VIRTUAL_MACHINE
        && held.site().java() != null;
  }

  /** The load that took the side's lock, and what the side is in the middle of inside it. */
  static List<Span> loadThatTook(Side side) {
    Use held = side.held();
    Span within = side.span();
    return within == null
            || held == null
            || (held.mode() != Resource.LOADER_LOCK && held.mode() != Resource.LOADER_TLS_LOCK)
        ? List.of()
        : within.path().stream()
            .dropWhile(span -> !span.activity().isLoad() && span.activity() != Activity.DLCLOSE)
            .toList();
  }

  Finding finding(RuleId rule, Finding.Origin origin, List<Advice.Trigger> triggers) {
    List<Step> steps = new ArrayList<>();
    List<Step> waits = new ArrayList<>();
    List<Act> takes = new ArrayList<>();
    List<Finding.Actor> actors = new ArrayList<>();
    for (int i = 0; i < sides.size(); i++) {
      Side side = sides.get(i);
      Use held = side.held();
      if (held != null) {
        takes.add(names.act(Act.Verb.TAKES, held));
        steps.addAll(stepsToHold(i, held));
      }
      Act wait = waitOf(i);
      waits.add(waitStep(i, wait));
      actors.add(new Finding.Actor(side.thread().tid(), side.thread().name(), wait, side.stack()));
    }
    HazardAdvice advice = new HazardAdvice(sides, names);
    int blamed = advice.blamed(waits);
    waits.set(blamed, waits.get(blamed).asBreak());
    steps.addAll(waits);
    HazardIdentity identity = new HazardIdentity(inquiry, process, names, sides);
    Finding.Identity current = identity.current(rule);
    return new Finding(
        Verdict.HAZARD,
        rule,
        Evidence.PREDICTED,
        current.fingerprint(),
        new Facts.Schedule(takes, sides),
        List.of(origin),
        current.participants(),
        actors,
        steps,
        List.of(),
        advice.of(rule, actors, waits.get(blamed), triggers),
        identity.released(rule),
        null);
  }

  private Act waitOf(int index) {
    Side side = sides.get(index);
    Use wanted = side.wanted();
    return wanted == null
        ? new Act(
            Act.Verb.WOULD_WAIT,
            Resource.THREAD,
            "",
            sides.get((index + 1) % sides.size()).thread().tid())
        : names.act(
            isLinking(side.held(), wanted) ? Act.Verb.WOULD_WAIT_TO_LINK : Act.Verb.WOULD_WAIT,
            wanted);
  }

  private List<Step> stepsToHold(int thread, Use held) {
    Side side = sides.get(thread);
    Act act = names.act(Act.Verb.TAKES, held);
    List<Span> load = loadThatTook(side);
    List<Step> steps = new ArrayList<>();
    for (Span span : load) {
      Subject subject = new Subject.InProgress(span.operation());
      steps.add(
          steps.isEmpty()
              ? Step.of(thread, Step.Role.HOLDS, subject, act)
              : Step.of(thread, Step.Role.CALLS, subject));
    }
    if (load.isEmpty()) {
      Optional<Frame> holder = holderInPlaceOf(side, held.site());
      if (holder.isPresent()) {
        return List.of(step(thread, Step.Role.HOLDS, holder.orElseThrow(), act));
      }
      callerOf(thread, held.site()).ifPresent(steps::add);
      steps.add(
          isWrapper(held.site())
              ? Step.of(thread, Step.Role.HOLDS, new Subject.Code(held.site().libraryName()), act)
              : step(thread, Step.Role.HOLDS, held.site(), act));
    }
    return steps;
  }

  /** For a site that is a runtime's, or that names only a class. */
  private static Optional<Frame> holderInPlaceOf(Side side, Place site) {
    if (Callsites.isScripts(side, site)) {
      return Callsites.script(side);
    }
    JavaSite java = site.java();
    return java == null || !java.method().isEmpty()
        ? Optional.empty()
        : side.stack().stream()
            .filter(frame -> frame.module().equals(site.libraryName()) && !Stacks.isSupport(frame))
            .findFirst();
  }

  private boolean isWrapper(Place site) {
    return site.java() == null && Callsites.isWrapper(inquiry.symbol(site.call()).shownName());
  }

  /** The call by which other code entered the library or class of a site. */
  private Optional<Step> callerOf(int thread, Place site) {
    List<Frame> stack = sides.get(thread).stack();
    List<Stacks.Segment> segments = Stacks.segments(stack);
    String module = site.library() != null ? site.library().path() : site.libraryName();
    for (int i = 0; i + 1 < segments.size(); i++) {
      Frame caller = stack.get(segments.get(i + 1).innermost());
      if (segments.get(i).module().equals(module)
          && !caller.module().equals(module)
          && !Runtimes.actsForScript(caller.module())) {
        Step step = step(thread, Step.Role.CALLS, caller);
        String callee = Names.plainFunction(Stacks.entryName(stack, segments.get(i)));
        return Optional.of(
            step.calling(
                step.function(),
                caller.language() == Language.JAVA ? Names.simple(module) + "." + callee : callee));
      }
    }
    return Optional.empty();
  }

  // A Java site may be the JDK's, or the first line of the class that is waited for.
  private Step waitStep(int thread, Act act) {
    Side side = sides.get(thread);
    boolean isInPlace =
        Callsites.isScripts(side, side.site())
            || isWrapper(side.site())
            || (side.site().java() != null && act.verb() != Act.Verb.WOULD_WAIT_TO_LINK);
    return Callsites.own(isInPlace ? side.stack() : List.of())
        .map(frame -> step(thread, Step.Role.WAITS, frame, act))
        .orElseGet(() -> step(thread, Step.Role.WAITS, side.site(), act));
  }

  private Step step(int thread, Step.Role role, Place site, Act act) {
    Event.Symbol symbol = inquiry.symbol(site.call());
    return Step.of(thread, role, new Subject.Code(site.libraryName()), act)
        .in(Names.plainFunction(symbol.shownName()))
        .at(symbol.file(), symbol.line());
  }

  private Step step(int thread, Step.Role role, Frame frame, Act... acts) {
    String name = frame.isNative() ? process.nameOf(frame.module()) : frame.module();
    return Step.of(thread, role, new Subject.Code(name), acts)
        .in(Names.plainFunction(frame.shown().function()))
        .at(frame.file(), frame.line());
  }
}
