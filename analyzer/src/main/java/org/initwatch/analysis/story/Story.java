package org.initwatch.analysis.story;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.initwatch.event.Activity;
import org.initwatch.event.Frame;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.finding.Act;
import org.initwatch.finding.Step;
import org.initwatch.finding.Subject;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/** One thread's part in a fault: its lines, with where it holds and where it stops marked. */
public final class Story {
  private static final int CONTEXT_LINES = 4;

  private final ProcessImage process;
  private final ThreadSample thread;
  private final List<Span> spans;
  private final List<Line> lines;

  public Story(ProcessImage process, ThreadSample thread) {
    this.process = process;
    this.thread = thread;
    this.spans = Stacks.liveSpans(process, thread);
    this.lines = Layout.of(process, thread.frames(), spans);
  }

  /** Marks where the thread took what {@code wanted} waits for. */
  public void holds(Wait wanted) {
    Hold hold =
        thread.holds().stream()
            .filter(each -> each.address() == wanted.address())
            .findFirst()
            .orElse(new Hold(wanted.resource(), 0, 0, 0));
    Line line = lineThatTook(hold, wanted.label());
    if (wanted.resource() == Resource.RUNTIME_START) {
      line.doOnly(Act.of(Act.Verb.HOLDS, wanted.resource(), wanted.label()));
    } else {
      line.acts.add(Act.of(Act.Verb.HOLDS, hold.resource(), wanted.label()));
    }
    line.role = Step.Role.HOLDS;
    line.essential |= line.span == null;
  }

  private Line lineThatTook(Hold hold, String label) {
    if (hold.site() == 0 && hold.resource().isClassInitialisation()) {
      // Claimed, and waiting for its superclass before any code of its own has run.
      return insert(lines.size(), new Line(label));
    }
    String library = process.place(hold.site()).libraryName();
    Line returned = library.isEmpty() ? new Line("", new Subject.Earlier()) : new Line(library);
    return new HoldSites(process, thread.frames(), lines)
        .lineThatTook(hold)
        .orElseGet(() -> insert(0, returned));
  }

  private Line insert(int index, Line line) {
    lines.add(index, line);
    return line;
  }

  /** Marks the outer call of a library that the thread has entered twice. */
  public void isInside(Stacks.Segment outer) {
    for (Line line : lines) {
      if (outer.equals(line.segment)) {
        line.acts.add(Act.of(Act.Verb.HAS_NOT_RETURNED));
        line.role = Step.Role.HOLDS;
        line.essential = true;
      }
    }
  }

  /** Ends the story with what the thread does now. */
  public void endsWith(Act act) {
    Line last = lines.isEmpty() ? null : lines.get(lines.size() - 1);
    if (last == null) {
      last = insert(0, new Line("", new Subject.Code(thread.name())));
    } else if (last.role == Step.Role.HOLDS) {
      last = insert(lines.size(), splitOffWait(last));
    }
    if (last.segment != null && act.resource() == Resource.RUNTIME_START) {
      last.doOnly(act);
    } else {
      last.acts.add(act);
    }
    last.role = Step.Role.WAITS;
    last.essential = true;
    dropDistantContext();
  }

  // The same code holds and waits, so the call that it is in is the wait, and not the hold.
  private static Line splitOffWait(Line holding) {
    if (!holding.callee.isEmpty()) {
      holding.callee = "";
      holding.acts.replaceAll(
          act ->
              act.verb() == Act.Verb.HOLDS
                  ? Act.of(Act.Verb.HOLDS_AS_IT_WAITS, act.resource(), act.name())
                  : act);
    }
    Line waiting = new Line(holding.name, holding.subject);
    waiting.segment = holding.segment;
    return waiting;
  }

  // The story begins at the load or constructor that the hold was taken in, or just before it.
  private void dropDistantContext() {
    int anchor = indexOfHold();
    int start =
        Math.max(
            0,
            anchor < 0
                ? lines.size() - CONTEXT_LINES
                : anchor - (lines.get(anchor).span == null ? 1 : 0));
    for (int i = anchor < 0 ? lines.size() - 1 : anchor; i >= 0; i--) {
      if (lines.get(i).span != null && (anchor < 0 || i >= start - CONTEXT_LINES)) {
        start = Math.min(start, i);
        if (anchor >= 0 && lines.get(i).is(Activity::isLoad)) {
          break;
        }
      }
    }
    lines.subList(0, start).clear();
  }

  /** -1 if it holds nothing that matters. */
  public int indexOfHold() {
    return Line.indexOf(lines, line -> line.role == Step.Role.HOLDS);
  }

  /** The lines after the hold and before the wait; none if there is no hold. */
  public List<Line> betweenHoldAndWait() {
    int hold = indexOfHold();
    return hold < 0 ? List.of() : lines().subList(hold + 1, lines.size() - 1);
  }

  public List<Line> lines() {
    return Collections.unmodifiableList(lines);
  }

  public List<Span> spans() {
    return spans;
  }

  public List<Step> steps(int threadIndex, @Nullable Line breakAt) {
    List<Step> steps = new ArrayList<>();
    for (Line line : lines) {
      Optional<Frame> source =
          line.framesIn(thread.frames()).stream()
              .filter(frame -> !frame.file().isEmpty() && !frame.file().startsWith("/usr/include/"))
              .findFirst();
      steps.add(
          new Step(
              threadIndex,
              line.role,
              line.subject,
              line.function,
              line.callee,
              List.copyOf(line.acts),
              source.map(Frame::file).orElse(""),
              source.map(Frame::line).orElse(0),
              line == breakAt));
    }
    return steps;
  }
}
