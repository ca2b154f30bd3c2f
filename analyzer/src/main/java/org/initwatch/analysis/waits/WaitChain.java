package org.initwatch.analysis.waits;

import java.util.List;
import org.initwatch.event.Resource;
import org.initwatch.model.ProcessImage;

/**
 * Threads that can never go on; each waits for the next.
 *
 * @param closed whether the last waits for something that the first is known to own
 */
public record WaitChain(List<Node> threads, boolean closed) {
  public Node last() {
    return threads.get(threads.size() - 1);
  }

  public boolean runsThrough(ProcessImage image) {
    return threads.stream().anyMatch(node -> node.process().image() == image);
  }

  /** Whether a timer's handler may yet end one of its waits. */
  public boolean awaitsAlarm() {
    return threads.stream().anyMatch(node -> node.process().snapshot().alarmSet());
  }

  /** Whether the last thread holds up another by more than a join. */
  boolean blocksLock() {
    return threads.stream()
        .limit(threads.size() - 1L)
        .anyMatch(node -> node.awaited() != Resource.THREAD);
  }

  boolean isStartingOrExiting() {
    return threads.stream().anyMatch(Node::isStartingOrExiting);
  }
}
