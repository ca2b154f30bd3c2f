package org.initwatch.analysis.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.initwatch.analysis.order.HappensBefore;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.finding.Finding;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Side;
import org.initwatch.model.Library;
import org.initwatch.model.LockOrder.Request;
import org.initwatch.model.LockOrder.Use;
import org.initwatch.model.ProcessImage;
import org.initwatch.runtime.Runtimes;

/**
 * A static's initialiser gave up the interpreter's lock, which it was entered under. A thread that
 * takes that lock and comes to the same static waits for its guard, and keeps the lock meanwhile.
 */
public final class StaticGivesUpInterpreter implements Rule {
  @Override
  public List<Finding> apply(Inquiry inquiry, ProcessImage process) {
    List<Request> ofInterpreter =
        process.lockOrder().requests().stream()
            .filter(request -> request.wanted().mode().kind() == Resource.Kind.INTERPRETER_LOCK)
            .toList();
    List<Request> takes =
        ofInterpreter.stream().filter(request -> request.held().isEmpty()).toList();
    List<Finding> findings = new ArrayList<>(0);
    for (Request giving : takes.isEmpty() ? List.<Request>of() : ofInterpreter) {
      // The shim records the giving up as a request for the lock, with the lock still held.
      giving.held().stream()
          .dropWhile(held -> !held.lock().equals(giving.wanted().lock()))
          .filter(held -> held.mode().isInitialisation() && held.mode() != Resource.ONCE)
          .findFirst()
          .flatMap(guard -> finding(inquiry, process, giving, guard, takes))
          .ifPresent(findings::add);
    }
    return findings;
  }

  // A thread that ran only earlier would have initialised the static itself, had it needed it.
  private static Optional<Finding> finding(
      Inquiry inquiry, ProcessImage process, Request giving, Use guard, List<Request> takes) {
    Request other =
        takes.stream()
            .filter(take -> take.time() >= giving.time() && HappensBefore.canOverlap(giving, take))
            .findFirst()
            .orElse(null);
    if (other == null || Runtimes.hasOneCaller(inquiry.symbol(guard.site().call()).name())) {
      return Optional.empty();
    }
    Side first = Schedule.sideOf(inquiry, process, guard, giving);
    if (isInImport(first.stack(), guard)) {
      return Optional.empty();
    }
    List<Frame> toStatic = first.stack().stream().dropWhile(frame -> !isIn(frame, guard)).toList();
    Side second =
        new Side(
            process,
            other.moment().thread(),
            other.wanted(),
            guard,
            guard.site(),
            toStatic,
            null,
            other.time());
    List<Side> sides = List.of(first, second);
    return Optional.of(
        new Schedule(inquiry, sides)
            .finding(RuleId.STATIC_GIVES_UP, Origins.ofLatest(inquiry.run(), sides), List.of()));
  }

  /** Other threads wait for a module that is being imported without the interpreter's lock. */
  private static boolean isInImport(List<Frame> stack, Use guard) {
    boolean reachesStatic = stack.stream().anyMatch(frame -> isIn(frame, guard));
    return stack.stream()
        .dropWhile(frame -> reachesStatic && !isIn(frame, guard))
        .anyMatch(Callsites::isImport);
  }

  private static boolean isIn(Frame frame, Use guard) {
    Library library = guard.site().library();
    return library != null && frame.module().equals(library.path());
  }
}
