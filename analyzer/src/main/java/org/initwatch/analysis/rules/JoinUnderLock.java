package org.initwatch.analysis.rules;

import java.util.ArrayList;
import java.util.List;
import org.initwatch.analysis.order.HappensBefore;
import org.initwatch.finding.Act;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Fingerprints;
import org.initwatch.finding.RuleId;
import org.initwatch.model.LockOrder;
import org.initwatch.model.LockOrder.Join;
import org.initwatch.model.LockOrder.Use;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.initwatch.runtime.Runtimes;

/** A thread waited for another while it held a lock that the other had asked for. */
public final class JoinUnderLock implements Rule {
  @Override
  public List<Finding> apply(Inquiry inquiry, ProcessImage process) {
    List<Finding> findings = new ArrayList<>(0);
    for (Join join : process.lockOrder().joins()) {
      for (Use held : join.held()) {
        for (Use asked : join.asked()) {
          if (couldHang(process.lockOrder(), join, held, asked)) {
            findings.add(finding(inquiry, process, join, held, asked));
          }
        }
      }
    }
    return findings;
  }

  private static boolean couldHang(LockOrder order, Join join, Use held, Use asked) {
    long address = held.lock().place().address();
    return asked.lock().place().address() == address
        && !held.sharesWith(asked)
        && HappensBefore.canComeLate(join, asked)
        && !order.wasHandedOver(address, join.time());
  }

  private static Finding finding(
      Inquiry inquiry, ProcessImage process, Join join, Use held, Use asked) {
    Schedule schedule = new Schedule(inquiry, process);
    schedule.take(held, join.span());
    // std::thread::join is a support library's; the thread's own code says whose it is.
    schedule.awaitEnd(
        join.joiner(),
        Runtimes.isSupportLibrary(join.site().libraryName()) ? Place.NOWHERE : join.site(),
        join.joined());
    schedule.await(join.joined(), asked.site(), Act.Verb.WOULD_WAIT, held);
    Span span = join.span();
    return schedule.finding(
        RuleId.JOIN_UNDER_LOCK,
        List.of(Fingerprints.join(schedule.identity(held), schedule.function(asked.site()))),
        0,
        Origins.at(inquiry.run(), process, span, join.time()),
        Triggers.of(process, join.joiner().tid(), span == null ? List.of() : span.path()));
  }
}
