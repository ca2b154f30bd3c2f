package org.initwatch.watch;

import org.initwatch.process.live.Procfs;

/**
 * The command that a watcher follows.
 *
 * @param launcher the process whose descendants are watched, or a JVM whose agent started this
 * @param pid not taken from the journal, where the program could change it
 */
public record WatchedCommand(int launcher, int pid) {
  /** Whether no launcher stands between it and whoever waits for it. */
  boolean isAdopted() {
    return launcher == pid;
  }

  ProcessTree tree() {
    return isAdopted() ? ProcessTree.only(pid) : ProcessTree.below(launcher, pid);
  }

  /**
   * The program can scribble on the journal's flag, and a launcher that is killed never sets it.
   *
   * @param mayAskKernel whether it is time to look, though the flag is not set
   */
  boolean hasEnded(boolean claimsFinished, boolean mayAskKernel) {
    if (isAdopted()) {
      // Such a JVM says when it is exiting, and waits there for the reports.
      return claimsFinished || (mayAskKernel && !Procfs.isAlive(pid));
    }
    return (claimsFinished || mayAskKernel)
        && !Procfs.isAlive(pid)
        && (claimsFinished || !Procfs.isAlive(launcher));
  }
}
