package org.initwatch.analysis.rules;

import java.util.ArrayList;
import java.util.List;
import org.initwatch.event.Activity;
import org.initwatch.finding.Advice;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.initwatch.model.ThreadHistory;

/** Finds what went wrong earlier in a thread's open activities, and may have set a fault off. */
final class Triggers {
  private Triggers() {}

  static List<Advice.Trigger> of(ProcessImage process, int tid, List<Span> spans) {
    List<Advice.Trigger> triggers = new ArrayList<>();
    ThreadHistory thread = process.thread(tid);
    Span failed = thread == null ? null : thread.lastFailedLoad();
    Span within = failed == null ? null : failed.parent();
    // Runtimes try optional libraries all the time. A failure matters if it was the initialiser's
    // own, or if the process gave up afterwards.
    if (failed != null
        && within != null
        && spans.contains(within)
        && (failed.caller().library() == within.subject()
            || spans.get(spans.size() - 1).activity() == Activity.EXIT)) {
      triggers.add(new Advice.FailedLoad(failed.operation(), within.operation(), failed.error()));
    }
    for (Span span : spans) {
      Span parent = span.parent();
      if (span.activity() == Activity.EXIT
          && parent != null
          && parent.activity() != Activity.TEST) {
        triggers.add(new Advice.ExitInside(parent.operation()));
      }
    }
    return triggers;
  }
}
