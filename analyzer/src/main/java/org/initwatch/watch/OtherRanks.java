package org.initwatch.watch;

import java.util.concurrent.locks.LockSupport;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.probe.Depth;

/**
 * The end of one rank ends the whole job, and ranks reach the same fault at slightly different
 * times. Killing at the first would blame one rank for what all have.
 */
final class OtherRanks {
  private static final long GRACE = 3_000_000_000L;
  private static final long ROUND_GAP = 200_000_000;

  private OtherRanks() {}

  /** Gives the other ranks time to be diagnosed, here or by their own watchers. */
  static void await(Recording recording, Patrol patrol, ProcessTree tree, Depth depth) {
    Run run = recording.run();
    if (!run.hasRanks() || run.hasExecutors()) {
      return;
    }
    // The job's launcher may kill this watcher first, because of another rank.
    patrol.analyse();
    recording.flush(false);
    for (long start = System.nanoTime(); System.nanoTime() - start < GRACE; ) {
      LockSupport.parkNanos(ROUND_GAP);
      recording.drain();
      patrol.round(tree.unguardedMembers());
    }
    for (int pid : tree.members()) {
      ProcessImage process = run.image(patrol.idInLog(pid));
      if (process != null && run.rankOf(process) >= 0) {
        patrol.takeStock(pid, depth);
      }
    }
  }
}
