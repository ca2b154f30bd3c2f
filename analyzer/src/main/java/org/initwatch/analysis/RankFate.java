package org.initwatch.analysis;

import org.initwatch.model.ProcessImage;

/**
 * What became of one rank of a job.
 *
 * @param peer its number, and the call in which it waits for other ranks, if any
 * @param process that of the rank's processes which shows it
 */
public record RankFate(Job.Peer peer, State state, ProcessImage process) {
  /** Worst first. */
  public enum State {
    HUNG,
    CRASHED,
    /** Seen in a call that waits for other ranks. */
    WAITING,
    /** No fault was found in it, and it was killed or is still running. */
    UNFINISHED,
    FINISHED
  }
}
