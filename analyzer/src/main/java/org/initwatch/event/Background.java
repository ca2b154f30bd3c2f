package org.initwatch.event;

import java.util.List;

/**
 * What a report needs of a process, beyond its threads. Only a snapshot for a report has any.
 *
 * @param test the one that is running, or empty
 * @param forkSite the stack on which the process was forked, innermost first; empty if not known
 * @param leftBehind the threads that stayed in the parent, as they stood; their ids are negative
 * @param links the libraries on its stacks that were loaded under another name than their file's
 */
public record Background(
    String test,
    List<Frame> forkSite,
    List<ThreadSample> leftBehind,
    List<Link> links,
    List<Clue> clues) {
  public static final Background NONE = new Background("", List.of(), List.of());

  /** Two paths of one library. */
  public record Link(String path, String target) {}

  public Background(String test, List<Frame> forkSite, List<ThreadSample> leftBehind) {
    this(test, forkSite, leftBehind, List.of(), List.of());
  }

  public Background with(List<Link> allLinks, List<Clue> allClues) {
    return new Background(test, forkSite, leftBehind, allLinks, allClues);
  }

  /** Those of one kind about a thread, or with 0 about the process. */
  public List<Clue> cluesOf(int tid, Clue.Kind kind) {
    return clues.stream().filter(clue -> clue.tid() == tid && clue.kind() == kind).toList();
  }
}
