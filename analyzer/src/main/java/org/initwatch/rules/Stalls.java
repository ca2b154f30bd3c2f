package org.initwatch.rules;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.initwatch.event.Event;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.Span;
import org.initwatch.model.Stacks;

/** Where a process stood when the time limit passed. */
final class Stalls implements Rule {

  @Override
  public List<Finding> apply(Run run, ProcessImage process) {
    if (!process.timedOut()) {
      return List.of();
    }
    Event.Snapshot snapshot = process.snapshot();
    // A JVM has a dozen idle threads of its own, which say nothing.
    List<ThreadSample> threads =
        snapshot != null
            ? snapshot.threads().stream()
                .filter(thread -> thread.waiting().state() != Wait.State.HOUSEKEEPING)
                .toList()
            : unprobed(process);
    ThreadSample telling =
        threads.stream()
            .max(
                Comparator.comparing(
                    (ThreadSample thread) -> Stacks.liveSpans(process, thread).size()))
            .orElse(unseen(process, process.pid()));
    List<ThreadSample> ordered =
        Stream.concat(
                Stream.of(telling),
                threads.stream().filter(thread -> thread.tid() != telling.tid()))
            .toList();
    Story story = new Story(process, telling);
    story.endsWith(Findings.doing(telling.waiting()));
    Event.Timeout timeout = run.timeout();
    String open =
        story.spans().isEmpty()
            ? ""
            : " Still open: "
                + story.spans().stream().map(Span::title).collect(Collectors.joining(" > "))
                + ".";
    List<Finding.Origin> origin = Findings.origin(run, process, null);
    List<String> participants = Story.participants(List.of(story), origin.get(0).program());
    return List.of(
        new Finding(
            Verdict.STALL,
            Explanation.STALL.id(),
            Evidence.OBSERVED,
            Findings.fingerprint(
                Explanation.STALL,
                participants,
                List.of(Names.unversioned(origin.get(0).program()), story.waitingFunction())),
            "Not finished after "
                + (timeout == null ? 0 : timeout.limitMillis()) / 1000.0
                + (snapshot != null && Deadlocks.awaitAlarm(snapshot, process)
                    ? " s. It would be a deadlock, but for an alarm or timer whose handler may yet end the wait."
                    : " s; no deadlock was established.")
                + open,
            origin,
            participants,
            ordered.stream().map(Findings::actor).toList(),
            story.steps(0, null),
            threads.stream()
                .filter(
                    thread ->
                        thread.tid() != telling.tid()
                            && thread.waiting().owners().contains(telling.tid()))
                .map(Findings::actor)
                .toList(),
            new Finding.Advice(
                Explanation.STALL.fix(),
                "",
                Findings.triggers(process, telling.tid(), story.spans()))));
  }

  private static List<ThreadSample> unprobed(ProcessImage process) {
    return process.threads().stream()
        .filter(thread -> !thread.openSpans().isEmpty())
        .map(thread -> unseen(process, thread.tid()))
        .toList();
  }

  private static ThreadSample unseen(ProcessImage process, int tid) {
    return new ThreadSample(
        tid,
        Findings.threadName(process, tid),
        Wait.of(Wait.State.HOUSEKEEPING, "in a state that could not be read"),
        List.of(),
        List.of());
  }
}
