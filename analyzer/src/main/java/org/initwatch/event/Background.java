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
    String test, List<Frame> forkSite, List<ThreadSample> leftBehind, List<Link> links) {
  public static final Background NONE = new Background("", List.of(), List.of(), List.of());

  /** Two paths of one library. */
  public record Link(String path, String target) {}

  public Background withLinks(List<Link> all) {
    return new Background(test, forkSite, leftBehind, all);
  }
}
