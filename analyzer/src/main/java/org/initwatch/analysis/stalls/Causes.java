package org.initwatch.analysis.stalls;

import java.util.List;
import java.util.Optional;
import org.initwatch.event.Clue;
import org.initwatch.event.Releaser;
import org.initwatch.event.Resource;
import org.initwatch.event.Wait;
import org.initwatch.finding.Cause;
import org.initwatch.model.Names;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;

/** Says why the last thread of a chain does not go on, when it waits for no other. */
final class Causes {
  private Causes() {}

  static Cause of(List<Waiter> chain) {
    Waiter last = chain.get(chain.size() - 1);
    Cause own = last.crash().or(() -> fromClues(last)).orElseGet(() -> fromWait(last));
    return own.kind().isFault() || own.kind() == Cause.Kind.WAITS_FOR_RANKS
        ? own
        : chain.stream()
            .filter(thread -> thread.has(Clue.Kind.KEEPS_ALIVE))
            .map(thread -> Cause.of(Cause.Kind.KEPT_ALIVE, thread.sample().name(), 0))
            .findFirst()
            .orElse(own);
  }

  private static Optional<Cause> fromClues(Waiter last) {
    return last.collective()
        .map(call -> Cause.of(Cause.Kind.WAITS_FOR_RANKS, call.name(), 0))
        .or(() -> fromClue(last, Clue.Kind.RETRIES, Cause.Kind.RETRIES))
        .or(() -> fromClue(last, Clue.Kind.POLLS, Cause.Kind.POLLS))
        .or(() -> fromClue(last, Clue.Kind.HANDLER, Cause.Kind.HANDLER));
  }

  private static Optional<Cause> fromClue(Waiter thread, Clue.Kind clue, Cause.Kind cause) {
    return thread.clues(clue).stream()
        .findFirst()
        .map(each -> new Cause(cause, each.name(), each.detail(), each.number()));
  }

  private static Cause fromWait(Waiter last) {
    if (last.isUnseen()) {
      return Cause.NONE;
    } else if (last.waiting().state() == Wait.State.STOPPED) {
      return Cause.of(Cause.Kind.STOPPED);
    } else if (last.waiting().state() == Wait.State.RUNNING) {
      return Cause.of(Cause.Kind.WORKS);
    } else if (last.waiting().isForGpu()) {
      return fromClue(last, Clue.Kind.GPU_BUSY, Cause.Kind.GPU_BUSY)
          .orElse(
              Cause.of(
                  last.has(Clue.Kind.GPU_IDLE) ? Cause.Kind.GPU_IDLE : Cause.Kind.GPU_UNKNOWN));
    } else if (last.awaited().releaser() == Releaser.OUTSIDE) {
      return outside(last);
    }
    return last.awaitsAThread() ? inProcess(last) : Cause.of(Cause.Kind.SLEEPS);
  }

  private static Cause outside(Waiter last) {
    int own = last.process().image().pid();
    List<Clue> ends = last.clues(Clue.Kind.OTHER_END);
    return ends.stream()
        .filter(end -> end.subject() != own)
        .map(end -> Cause.of(Cause.Kind.OTHER_PROCESS, end.name(), end.subject()))
        .findFirst()
        .orElse(
            Cause.of(
                !ends.isEmpty()
                    ? Cause.Kind.OWN_PIPE
                    : last.awaited() == Resource.Kind.REQUEST
                        ? Cause.Kind.IDLES
                        : last.awaited() == Resource.Kind.SHARED
                            ? Cause.Kind.NO_PROVIDER
                            : Cause.Kind.NO_ANSWER));
  }

  private static Cause inProcess(Waiter last) {
    Standing process = last.process();
    String library = Stacks.waitingModule(last.sample().frames());
    if (process.mayLackParentsThreads()
        && !process.idlesOnItsOwn()
        && (last.awaited().isTaken() || last.isSpinning())
        && last == process.head()
        && (process.threads().size() == 1
            || last.awaited() == Resource.Kind.LOCK
            || last.awaited() == Resource.Kind.TEAM_BARRIER)) {
      return Cause.of(Cause.Kind.FORK);
    } else if (!last.waiting().owners().isEmpty()) {
      return Cause.of(Cause.Kind.OWNER_GONE);
    } else if (Stacks.reentered(last.sample().frames()) != null
        && !Runtimes.isInterpreter(library)
        && !Names.fileName(library).equals(process.program())) {
      return Cause.of(Cause.Kind.REENTRY, Names.fileName(library), 0);
    }
    return Cause.of(last.isSpinning() ? Cause.Kind.SPINS : Cause.Kind.NO_PROVIDER);
  }
}
