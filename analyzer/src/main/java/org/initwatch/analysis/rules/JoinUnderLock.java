package org.initwatch.analysis.rules;

import java.util.ArrayList;
import java.util.List;
import org.initwatch.analysis.order.HappensBefore;
import org.initwatch.finding.Finding;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Side;
import org.initwatch.model.Callers;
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
    Span span = join.span();
    // std::thread::join is a support library's; the thread's own code says whose it is.
    Place site = Runtimes.isSupportLibrary(join.site().libraryName()) ? Place.NOWHERE : join.site();
    Use wanted = new Use(held.lock(), asked.mode(), asked.site());
    Callers callers = process.lockOrder().callersOf(join);
    List<Side> sides =
        List.of(
            new Side(
                process,
                join.joiner(),
                held,
                null,
                site,
                inquiry.callers(process, callers),
                span,
                join.time()),
            new Side(
                process, join.joined(), null, wanted, asked.site(), List.of(), null, join.time()));
    return new Schedule(inquiry, sides)
        .finding(
            RuleId.JOIN_UNDER_LOCK,
            Origins.at(inquiry.run(), process, span, join.time()),
            Triggers.of(process, join.joiner().tid(), span == null ? List.of() : span.path()));
  }
}
