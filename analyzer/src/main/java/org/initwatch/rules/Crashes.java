package org.initwatch.rules;

import java.util.List;
import org.initwatch.event.Activity;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Trait;
import org.initwatch.event.Wait;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.Signals;
import org.initwatch.model.Span;

/** A fatal signal inside a load, a constructor or a tool's start-up, or a start that failed. */
final class Crashes implements Rule {

  @Override
  public List<Finding> apply(Run run, ProcessImage process) {
    if (!process.missingLibraries().isEmpty()) {
      return process.missingLibraries().stream()
          .map(missing -> missing(run, process, missing))
          .toList();
    }
    Entry fatal = process.fatalSignal();
    if (fatal != null && fatal.event() instanceof Event.FatalSignal signal) {
      return crash(
          run, process, fatal.tid(), process.crashStack(), signal.signal(), Evidence.OBSERVED);
    }
    // The program's own handler hid the signal from the shim. Only its exit status tells.
    Integer status = process.waitStatus();
    if (status == null || Signals.crashName(status & 0x7f).isEmpty()) {
      return List.of();
    }
    return process.threads().stream()
        .filter(
            thread ->
                thread.openSpans().stream()
                    .anyMatch(span -> isInitialising(span) && !span.activity().isLoad()))
        .limit(1)
        .flatMap(
            thread ->
                crash(run, process, thread.tid(), List.of(), status & 0x7f, Evidence.INFERRED)
                    .stream())
        .toList();
  }

  private static boolean isInitialising(Span span) {
    Activity activity = span.activity();
    return activity.isLoad()
        || activity.isToolStart()
        || activity == Activity.CONSTRUCTOR
        || activity == Activity.JNI_ONLOAD;
  }

  private static List<Finding> crash(
      Run run, ProcessImage process, int tid, List<Frame> frames, int signal, Evidence evidence) {
    ThreadSample thread =
        new ThreadSample(
            tid,
            Findings.threadName(process, tid),
            Wait.of(Wait.State.RUNNING, ""),
            List.of(),
            frames);
    Story story = new Story(process, thread);
    Span during =
        story.spans().stream()
            .filter(Crashes::isInitialising)
            .reduce((outer, inner) -> inner)
            .orElse(null);
    if (during == null) {
      return List.of();
    }
    String name = Signals.crashName(signal);
    story.endsWith("gets " + name);
    Story.Line early =
        story.lines().stream()
            .filter(line -> !line.is(Activity::isLoad) && isUninitialised(process, line.name))
            .reduce((outer, inner) -> inner)
            .orElse(null);
    String summary =
        name
            + " during "
            + during.title()
            + (early == null
                ? "."
                : ": " + early.name + " was called before its own constructor had run.");
    String fix =
        early == null
            ? Explanation.LOAD_CRASH.fix()
            : early.name
                + ": initialise on first use, or decline until the constructor has run; or link its caller against it, so that glibc orders the two";
    List<Finding.Origin> origin = Findings.origin(run, process, during);
    List<String> participants = Story.participants(List.of(story), origin.get(0).program());
    return List.of(
        new Finding(
            Verdict.CRASH,
            Explanation.LOAD_CRASH.id(),
            evidence,
            Findings.fingerprint(
                Explanation.LOAD_CRASH, participants, List.of(name, story.waitingFunction())),
            summary,
            origin,
            participants,
            List.of(new Finding.Actor(tid, thread.name(), "got " + name, frames)),
            story.steps(0, early),
            List.of(),
            new Finding.Advice(
                fix,
                Findings.withoutTool(story.spans()),
                Findings.triggers(process, tid, story.spans()))));
  }

  // The program's own constructors come last by design, and old glibc runs them unseen.
  private static boolean isUninitialised(ProcessImage process, String name) {
    return !Names.isPlumbing(name)
        && process.mapped().stream()
            .anyMatch(
                library ->
                    library.name().equals(name)
                        && library.constructorsPending()
                        && !library.has(Trait.PROGRAM));
  }

  private static Finding missing(Run run, ProcessImage process, Event.MissingLibrary missing) {
    Explanation rule = Explanation.MISSING_LIBRARY;
    String needer = Names.fileName(missing.neededBy());
    List<String> participants = List.of(missing.name(), needer);
    return new Finding(
        Verdict.CRASH,
        rule.id(),
        Evidence.OBSERVED,
        Findings.fingerprint(rule, participants, List.of()),
        "The program could not start: "
            + missing.name()
            + " was not found. It is needed by "
            + missing.neededBy()
            + ".",
        Findings.origin(run, process, null),
        participants,
        List.of(new Finding.Actor(process.pid(), process.program(), "could not start", List.of())),
        List.of(
            new Finding.Step(
                0, Finding.Role.WAITS, needer, "needs " + missing.name(), "", 0, false)),
        List.of(),
        new Finding.Advice(missing.name() + ": " + rule.fix(), "", List.of()));
  }
}
