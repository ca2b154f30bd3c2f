package org.initwatch.analysis.story;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/** One thread's part in a fault: its lines, with where it holds and where it stops marked. */
public final class Story {
  private static final int CONTEXT_LINES = 4;

  private final ProcessImage process;
  private final ThreadSample thread;
  private final List<Frame> frames;
  private final List<Span> spans;
  private final List<Line> lines;

  public Story(ProcessImage process, ThreadSample thread) {
    this.process = process;
    this.thread = thread;
    this.frames = thread.shownFrames();
    this.spans = Stacks.liveSpans(process, thread);
    this.lines = Layout.of(process, frames, spans);
  }

  /** Marks where the thread took what {@code wanted} waits for. */
  public void holds(Wait wanted) {
    Hold hold =
        thread.holds().stream()
            .filter(each -> each.address() == wanted.address())
            .findFirst()
            .orElse(new Hold(wanted.resource(), 0, 0, 0));
    Line line = lineThatTook(hold, wanted.label());
    Optional<Frame> statement = statementOf(hold, line);
    if (statement.isPresent()) {
      line = insert(lines.indexOf(line), splitOffHold(line, statement.get()));
    }
    if (wanted.resource() == Resource.RUNTIME_START) {
      line.doOnly(Act.of(Act.Verb.HOLDS, wanted.resource(), wanted.label()));
    } else {
      Act.Verb verb = statement.isPresent() ? Act.Verb.HOLDS_AS_IT_WAITS : Act.Verb.HOLDS;
      line.acts.add(Act.of(verb, hold.resource(), wanted.label()));
    }
    line.role = Step.Role.HOLDS;
    line.essential |= line.span == null;
  }

  /** The statement that took it, where that is in this line's own code. */
  private Optional<Frame> statementOf(Hold hold, Line line) {
    return line.framesIn(frames).stream()
        .filter(
            frame ->
                hold.line() != 0
                    && frame.stack() == hold.site()
                    && frame.module().equals(line.name))
        .findFirst()
        .map(frame -> frame.atLine(hold.line()));
  }

  private static Line splitOffHold(Line line, Frame statement) {
    Line holding = new Line(line.name);
    holding.segment = line.segment;
    holding.source = statement;
    holding.function = statement.function();
    line.function = line.function.equals(holding.function) ? "" : line.function;
    return holding;
  }

  private Line lineThatTook(Hold hold, String label) {
    if (hold.site() == 0 && hold.resource().isClassInitialisation()) {
      // Claimed, and waiting for its superclass before any code of its own has run.
      return insert(lines.size(), new Line(label));
    }
    String library = process.place(hold.site()).libraryName();
    Line returned = library.isEmpty() ? new Line("", new Subject.Earlier()) : new Line(library);
    return new HoldSites(process, frames, lines)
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
      if (line.segment != null && outer.entry().equals(line.segment.entry())) {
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
      boolean saysAll =
          (last.isScript() && act.resource() != Resource.NONE)
              || act.resource().kind() == Resource.Kind.GPU_WORK;
      last.callee = saysAll ? "" : last.callee;
      last.acts.add(act);
    }
    last.role = Step.Role.WAITS;
    last.essential = true;
    dropDistantContext();
  }

  // The same code holds and waits, so the call that it is in is the wait, and not the hold.
  private static Line splitOffWait(Line holding) {
    if (!holding.callee.isEmpty() && !holding.isScript()) {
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
    Set<Line> scripts = leadIn(start);
    lines.subList(0, start).removeIf(line -> !scripts.contains(line));
  }

  /** Before a line, the user's last line of script, and the last line of any. */
  private Set<Line> leadIn(int start) {
    List<Line> before = lines.subList(0, Math.min(start + 1, lines.size()));
    return IntStream.of(
            Line.lastIndexOf(before, Line::isUsersScript), Line.lastIndexOf(before, Line::isScript))
        .filter(index -> index >= 0)
        .mapToObj(lines::get)
        .collect(Collectors.toSet());
  }

  /** Begins the story where its process was forked. Returns the line to change, if it is known. */
  public Optional<Line> beginsAtFork() {
    List<Frame> site = process.background().forkSite();
    List<Line> fork = Layout.of(process, site, List.of());
    if (fork.isEmpty()) {
      return Optional.empty();
    }
    Line last = fork.get(fork.size() - 1);
    Line own = fork.get(Math.max(0, Line.lastIndexOf(fork, Line::isUsersScript)));
    last.acts.add(Act.of(Act.Verb.FORKS));
    Set<Frame> inherited =
        site.stream().map(frame -> frame.at(0).calling("")).collect(Collectors.toSet());
    lines.removeIf(
        line ->
            line.role == Step.Role.CALLS
                && line.sourceIn(frames)
                    .filter(frame -> inherited.contains(frame.at(0).calling("")))
                    .isPresent());
    for (Line line : Stream.of(last, own).distinct().toList()) {
      line.source = line.sourceIn(site).orElse(null);
      line.segment = null;
      insert(0, line);
    }
    return Optional.of(own);
  }

  /** Who to change for a line: never an interpreter, but the code that it acts for. */
  public static String culpritAt(List<Story> stories, Line line) {
    for (Story story : stories) {
      for (int i = story.lines.indexOf(line); i >= 0; i--) {
        if (!Runtimes.isInterpreter(story.lines.get(i).culprit())) {
          return story.lines.get(i).culprit();
        }
      }
    }
    return "";
  }

  /** The first line of a signal handler that has interrupted the holder. */
  public Optional<Line> handlerLine() {
    int signal = (int) frames.stream().takeWhile(frame -> !frame.isSignalFrame()).count();
    int first =
        Line.indexOf(lines, line -> line.segment != null && line.segment.outermost() < signal);
    return signal < frames.size() && first > indexOfHold()
        ? Optional.of(lines.get(first))
        : Optional.empty();
  }

  /** The code that chose to wait: that which holds a lock meanwhile, and never a GPU's driver. */
  public Line lineThatChoseToWait() {
    int hold = indexOfHold();
    boolean holdsLock =
        hold >= 0
            && lines.get(hold).acts.stream()
                .anyMatch(act -> act.resource().kind() == Resource.Kind.LOCK);
    int own =
        holdsLock ? Line.lastIndexOf(lines, line -> line.name.equals(lines.get(hold).name)) : -1;
    int caller =
        thread.waiting().isForGpu()
            ? Line.lastIndexOf(lines, line -> Runtimes.isGpuDriver(line.name))
            : -1;
    while (caller >= 0 && Runtimes.isGpuDriver(lines.get(caller).name)) {
      caller--;
    }
    return own > hold ? lines.get(own) : caller >= 0 ? lines.get(caller) : lastLine();
  }

  public Line lastLine() {
    return lines.get(lines.size() - 1);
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

  public String waitingFunction() {
    return Stacks.waitingFunction(frames);
  }

  public List<Span> spans() {
    return spans;
  }

  public List<Step> steps(int threadIndex, @Nullable Line breakAt) {
    List<Step> steps = new ArrayList<>();
    for (Line line : lines) {
      Optional<Frame> source = line.sourceIn(frames);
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
