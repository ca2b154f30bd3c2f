package org.initwatch.analysis.rules;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.initwatch.analysis.story.Participants;
import org.initwatch.analysis.story.Story;
import org.initwatch.analysis.waits.WaitChain;
import org.initwatch.event.Event;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.finding.Act;
import org.initwatch.finding.Evidence;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Fingerprints;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Situation;
import org.initwatch.finding.Verdict;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;

/** Where a process stood when the time limit passed. */
public final class Stall implements Rule {
  /** Stands for the wait of a thread that was not probed. */
  private static final Wait UNSEEN = Wait.of(Wait.State.HOUSEKEEPING, "");

  @Override
  public List<Finding> apply(Inquiry inquiry, ProcessImage process) {
    if (!process.timedOut()) {
      return List.of();
    }
    List<ThreadSample> threads = threadsOf(process);
    ThreadSample telling =
        threads.stream()
            .max(Comparator.comparingInt(thread -> Stacks.liveSpans(process, thread).size()))
            .orElse(unseen(process, process.pid()));
    List<ThreadSample> others =
        threads.stream().filter(thread -> thread.tid() != telling.tid()).toList();
    Story story = new Story(process, telling);
    story.endsWith(actor(telling).doing());
    Event.Timeout timeout = inquiry.run().timeout();
    Finding.Origin origin = Origins.of(inquiry.run(), process, null);
    List<String> participants = Participants.of(List.of(story), origin.program());
    return List.of(
        new Finding(
            Verdict.STALL,
            RuleId.STALL,
            Evidence.OBSERVED,
            Fingerprints.of(
                RuleId.STALL,
                participants,
                List.of(
                    Names.unversioned(origin.program()), Stacks.waitingFunction(telling.frames()))),
            new Facts.Stall(
                timeout == null ? 0 : timeout.limitMillis(),
                inquiry.chainsThrough(process).stream().anyMatch(WaitChain::awaitsAlarm),
                story.spans().stream().map(Span::operation).toList()),
            List.of(origin),
            participants,
            Stream.concat(Stream.of(telling), others.stream()).map(Stall::actor).toList(),
            story.steps(0, null),
            others.stream()
                .filter(thread -> thread.waiting().owners().contains(telling.tid()))
                .map(Stall::actor)
                .toList(),
            Runtimes.advice(
                "",
                Situation.of(RuleId.STALL, true, List.of()),
                Triggers.of(process, telling.tid(), story.spans()))));
  }

  // A runtime may have a dozen idle threads of its own, which say nothing.
  private static List<ThreadSample> threadsOf(ProcessImage process) {
    Event.Snapshot snapshot = process.snapshot();
    return snapshot != null
        ? snapshot.threads().stream()
            .filter(thread -> thread.waiting().state() != Wait.State.HOUSEKEEPING)
            .toList()
        : process.threads().stream()
            .filter(thread -> !thread.openSpans().isEmpty())
            .map(thread -> unseen(process, thread.tid()))
            .toList();
  }

  private static ThreadSample unseen(ProcessImage process, int tid) {
    return new ThreadSample(tid, process.threadName(tid), UNSEEN, List.of(), List.of());
  }

  private static Finding.Actor actor(ThreadSample thread) {
    return thread.waiting().equals(UNSEEN)
        ? new Finding.Actor(thread.tid(), thread.name(), Act.of(Act.Verb.IS_UNSEEN), List.of())
        : Finding.Actor.of(thread);
  }
}
