package org.initwatch.finding;

import java.util.List;
import org.initwatch.model.Forcing;
import org.initwatch.model.Operation;
import org.initwatch.model.ProcessImage;

/** What a finding's summary needs beyond its threads and steps. */
public sealed interface Facts {
  /**
   * Threads that can never go on. The last waits for the first, or for nobody.
   *
   * @param closed whether the last waits for something that the first is known to own
   * @param waitingLibrary the one whose code the last waits in
   */
  record Deadlock(boolean closed, boolean ownerHasEnded, String waitingLibrary) implements Facts {}

  /** {@code uninitialised} is a library that was called before its constructor ran, or empty. */
  record Crash(int signal, Operation during, String uninitialised) implements Facts {}

  record MissingLibrary(String name, String neededBy) implements Facts {}

  /**
   * A chain of waits. Its threads are the finding's first.
   *
   * @param millis the limit that passed, or the time without progress
   * @param awaitsAlarm whether only an alarm keeps it from being a deadlock
   * @param links one for each thread but the last, and for the last too in a cycle
   * @param seesDeaths whether a child's death would have been recorded
   */
  record Stall(
      Occasion occasion,
      long millis,
      boolean awaitsAlarm,
      List<Operation> open,
      List<Link> links,
      Cause cause,
      boolean seesDeaths)
      implements Facts {
    /** Why the process was looked at. */
    public enum Occasion {
      TIME_LIMIT,
      NO_PROGRESS,
      /** Nobody asked, and nothing is done about it. */
      SUSPICION,
      ATTACH,
      CORE
    }

    /** How many threads the chain has. */
    public int length() {
      return links.size() + (cause.kind() == Cause.Kind.CYCLE ? 0 : 1);
    }

    public Stall with(Cause other) {
      return new Stall(occasion, millis, awaitsAlarm, open, links, other, seesDeaths);
    }
  }

  /** A load ran other constructors than its own while a runtime was starting. */
  record NearMiss(Operation load, String runtime) implements Facts {}

  /**
   * Threads that would wait for each other.
   *
   * @param takes the locks that they would hold, one for each thread that holds any
   * @param sides each waits for the next
   */
  record Schedule(List<Act> takes, List<Side> sides) implements Facts {}

  /**
   * Classes whose initialisers one thread found to need each other.
   *
   * @param outer the one that it was initialising
   * @param walks for each class by which a second thread could enter the cycle
   */
  record ClassCycle(ProcessImage process, String outer, List<Forcing.Walk> walks)
      implements Facts {}
}
