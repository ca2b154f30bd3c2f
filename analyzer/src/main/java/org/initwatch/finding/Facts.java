package org.initwatch.finding;

import java.util.List;
import org.initwatch.model.Operation;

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

  /** {@code awaitsAlarm} says that only an alarm keeps it from being a deadlock. */
  record Stall(long limitMillis, boolean awaitsAlarm, List<Operation> open) implements Facts {}

  /** A load ran other constructors than its own while a runtime was starting. */
  record NearMiss(Operation load, String runtime) implements Facts {}

  /** The locks that threads would hold as they wait, one for each thread that holds any. */
  record Schedule(List<Act> takes) implements Facts {}
}
