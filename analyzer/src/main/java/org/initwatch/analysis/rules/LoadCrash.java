package org.initwatch.analysis.rules;

import java.util.List;
import org.initwatch.analysis.story.Line;
import org.initwatch.analysis.story.Participants;
import org.initwatch.analysis.story.Story;
import org.initwatch.event.Activity;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Signals;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Trait;
import org.initwatch.event.Wait;
import org.initwatch.finding.Act;
import org.initwatch.finding.Evidence;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Situation;
import org.initwatch.finding.Verdict;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.Span;
import org.initwatch.runtime.Runtimes;

/** A fatal signal inside a load, a constructor or a tool's start-up. */
public final class LoadCrash implements Rule {
  private static final int SIGNAL_IN_STATUS = 0x7f;

  @Override
  public List<Finding> apply(Inquiry inquiry, ProcessImage process) {
    Entry fatal = process.fatalSignal();
    if (fatal != null && fatal.event() instanceof Event.FatalSignal signal) {
      return crash(inquiry.run(), process, fatal.tid(), signal.signal(), Evidence.OBSERVED);
    }
    // The program's own handler hid the signal from the shim. Only its exit status tells.
    Integer status = process.waitStatus();
    int signal = status == null ? 0 : status & SIGNAL_IN_STATUS;
    if (Signals.crashName(signal).isEmpty()) {
      return List.of();
    }
    return process.threads().stream()
        .filter(
            thread ->
                thread.openSpans().stream()
                    .anyMatch(span -> isInitialising(span) && !span.activity().isLoad()))
        .findFirst()
        .map(thread -> crash(inquiry.run(), process, thread.tid(), signal, Evidence.INFERRED))
        .orElse(List.of());
  }

  private static boolean isInitialising(Span span) {
    Activity activity = span.activity();
    return activity.isLoad()
        || activity.isToolStart()
        || activity == Activity.CONSTRUCTOR
        || activity == Activity.JNI_ONLOAD;
  }

  private static List<Finding> crash(
      Run run, ProcessImage process, int tid, int signal, Evidence evidence) {
    List<Frame> frames = process.crashStack();
    String name = process.threadName(tid);
    ThreadSample thread =
        new ThreadSample(tid, name, Wait.of(Wait.State.RUNNING, ""), List.of(), frames)
            .withSource(Runtimes.sourceStack(frames, process.crashedCalls()));
    Story story = new Story(process, thread);
    Span during =
        story.spans().stream()
            .filter(LoadCrash::isInitialising)
            .reduce((outer, inner) -> inner)
            .orElse(null);
    if (during == null) {
      return List.of();
    }
    story.endsWith(Act.of(Act.Verb.GETS_SIGNAL, signal));
    Line early =
        story.lines().stream()
            .filter(line -> !line.is(Activity::isLoad) && isUninitialised(process, line.name()))
            .reduce((outer, inner) -> inner)
            .orElse(null);
    String uninitialised = early == null ? "" : early.name();
    Finding.Origin origin = Origins.of(run, process, during);
    Story nativeStory = new Story(process, thread.withoutSource());
    nativeStory.endsWith(Act.of(Act.Verb.GETS_SIGNAL, signal));
    Finding.Identity identity = identity(story, signal, origin);
    return List.of(
        new Finding(
            Verdict.CRASH,
            RuleId.LOAD_CRASH,
            evidence,
            identity.fingerprint(),
            new Facts.Crash(signal, during.operation(), uninitialised),
            List.of(origin),
            identity.participants(),
            List.of(
                new Finding.Actor(tid, name, Act.of(Act.Verb.DIED, signal), thread.shownFrames())),
            story.steps(0, early),
            List.of(),
            Runtimes.advice(
                uninitialised,
                Situation.of(RuleId.LOAD_CRASH, true, story.spans()),
                Triggers.of(process, tid, story.spans())),
            identity(nativeStory, signal, origin),
            null));
  }

  private static Finding.Identity identity(Story story, int signal, Finding.Origin origin) {
    return Finding.Identity.of(
        RuleId.LOAD_CRASH,
        Participants.of(List.of(story), origin.program()),
        List.of(Signals.crashName(signal), story.waitingFunction()));
  }

  // The program's own constructors come last by design, and old glibc runs them unseen.
  private static boolean isUninitialised(ProcessImage process, String name) {
    return !Runtimes.isSupportLibrary(name)
        && process.mapped().stream()
            .anyMatch(
                library ->
                    library.name().equals(name)
                        && library.constructorsPending()
                        && !library.has(Trait.PROGRAM));
  }
}
