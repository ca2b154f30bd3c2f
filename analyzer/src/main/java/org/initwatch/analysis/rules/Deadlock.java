package org.initwatch.analysis.rules;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.initwatch.analysis.story.Line;
import org.initwatch.analysis.story.Participants;
import org.initwatch.analysis.story.Story;
import org.initwatch.analysis.waits.Node;
import org.initwatch.analysis.waits.WaitChain;
import org.initwatch.event.Activity;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.finding.Act;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Fingerprints;
import org.initwatch.finding.RuleId;
import org.initwatch.model.Span;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/** A chain of stuck threads with the story of each, which is what a {@link DeadlockRule} judges. */
final class Deadlock {
  private final List<Node> threads;
  private final boolean closed;
  private final List<Story> stories = new ArrayList<>();

  /** {@code view} chooses the frames that the stories are told from. */
  Deadlock(WaitChain chain, UnaryOperator<ThreadSample> view) {
    threads = chain.threads();
    closed = chain.closed() || (threads.size() == 1 && chain.last().holdsWhatItWaitsFor());
    for (int i = 0; i < threads.size(); i++) {
      stories.add(tell(threads.get(i), view, waitFor(i)));
    }
  }

  private Story tell(Node node, UnaryOperator<ThreadSample> view, @Nullable Wait waitForIt) {
    Story story = new Story(node.process().image(), view.apply(node.thread()));
    Stacks.Segment outer = Stacks.reentered(node.frames());
    if (waitForIt != null && waitForIt.resource().kind().isTaken()) {
      story.holds(waitForIt);
    } else if (outer != null && !closed && node == last()) {
      story.isInside(outer);
    }
    story.endsWith(Act.of(node.waiting()));
    return story;
  }

  /** The wait of the thread before, which is for this one; null for the first of an open chain. */
  @Nullable Wait waitFor(int index) {
    return index > 0 ? threads.get(index - 1).waiting() : closed ? last().waiting() : null;
  }

  /** Whether a thread is in the initialiser of the class that the thread before waits for. */
  boolean runsInitialiser(int index) {
    Wait waitForIt = waitFor(index);
    return waitForIt != null
        && threads.get(index).frames().stream()
            .anyMatch(frame -> frame.isInitialiser() && frame.module().equals(waitForIt.label()));
  }

  /** Who is to change: a class whose initialiser the line is under, or else the line's own code. */
  String culpritAt(Line line) {
    for (int i = 0; i < stories.size(); i++) {
      if (stories.get(i).lines().contains(line)
          && runsInitialiser(i)
          && !line.is(activity -> true)) {
        return Objects.requireNonNull(waitFor(i)).label();
      }
    }
    return Story.culpritAt(stories, line);
  }

  List<Node> threads() {
    return threads;
  }

  Node last() {
    return threads.get(threads.size() - 1);
  }

  /** Whether the last thread waits for something that the first is known to own. */
  boolean isClosed() {
    return closed;
  }

  List<Story> stories() {
    return stories;
  }

  Finding.Identity identity(RuleId rule, String program) {
    return Finding.Identity.of(
        rule,
        Participants.of(stories, program),
        IntStream.range(0, threads.size())
            .mapToObj(
                i ->
                    Fingerprints.byFunction(
                        threads.get(i).awaited(), stories.get(i).waitingFunction()))
            .toList());
  }

  boolean runsScript() {
    return threads.stream().anyMatch(node -> !node.thread().sourceFrames().isEmpty());
  }

  List<Resource> awaited() {
    return threads.stream().map(Node::awaited).toList();
  }

  List<Activity> activities() {
    return stories.stream().flatMap(story -> story.spans().stream()).map(Span::activity).toList();
  }

  /** Whether it is one thread, held up by an outer call of its own. */
  boolean waitsForItself() {
    return threads.size() == 1 && (closed || last().reentersLibrary());
  }

  /** Whether a thread waits for an initialisation, or is starting a tool. */
  boolean involvesStartUp() {
    return awaited().stream().anyMatch(Resource::isInitialisation)
        || activities().stream().anyMatch(Activity::isToolStart);
  }
}
