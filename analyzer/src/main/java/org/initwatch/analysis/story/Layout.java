package org.initwatch.analysis.story;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.initwatch.event.Activity;
import org.initwatch.event.Frame;
import org.initwatch.event.Language;
import org.initwatch.finding.Act;
import org.initwatch.finding.Subject;
import org.initwatch.model.Library;
import org.initwatch.model.Names;
import org.initwatch.model.Operation;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.initwatch.runtime.FunctionRole;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/** Merges a thread's stack and its open activities into lines, outermost first. */
final class Layout {
  private final ProcessImage process;
  private final List<Frame> frames;
  private final List<Span> spans;
  private final List<Line> lines = new ArrayList<>();

  private Layout(ProcessImage process, List<Frame> frames, List<Span> spans) {
    this.process = process;
    this.frames = frames;
    this.spans = spans;
  }

  static List<Line> of(ProcessImage process, List<Frame> frames, List<Span> spans) {
    return new Layout(process, frames, spans).merge();
  }

  private List<Line> merge() {
    Deque<Span> pending = new ArrayDeque<>(spans.stream().filter(this::isWorthTelling).toList());
    List<Stacks.Segment> segments = Stacks.segments(frames);
    for (int i = segments.size() - 1; i >= 0; i--) {
      Stacks.Segment segment = segments.get(i);
      while (!pending.isEmpty() && pending.element().stack() > segment.entry().stack()) {
        addSpan(pending.remove(), pending.peek());
      }
      addSegment(segment, i == 0 ? null : segments.get(i - 1));
    }
    while (!pending.isEmpty()) {
      addSpan(pending.remove(), pending.peek());
    }
    return lines;
  }

  // An activity with no place on the stack is told by its frames.
  private boolean isWorthTelling(Span span) {
    boolean onlyForwards =
        Runtimes.roleOf(Runtimes.toolFunction(span.activity())) == FunctionRole.FORWARDED_ENTRY
            && spans.stream()
                .anyMatch(inner -> inner.parent() == span && inner.activity() == span.activity());
    return !onlyForwards
        && span.activity() != Activity.TEST
        && (span.stack() != 0 || frames.isEmpty());
  }

  private void addSpan(Span span, @Nullable Span next) {
    Operation operation = span.operation();
    boolean isLoad = span.activity().isLoad();
    Line line =
        new Line(
            isLoad ? process.nameOf(span.name()) : operation.library(),
            new Subject.InProgress(operation));
    line.span = span;
    line.essential = !isLoad;
    if (next != null && next.isConstructorOfAnotherLoad()) {
      line.acts.add(Act.of(Act.Verb.RUNS_PENDING_CONSTRUCTORS));
      line.essential = true;
    } else if (span.activity() == Activity.EXIT) {
      line.acts.add(Act.of(Act.Verb.RUNS_EXIT_HANDLERS));
    }
    lines.add(line);
  }

  private void addSegment(Stacks.Segment segment, Stacks.@Nullable Segment inner) {
    Line last = lines.isEmpty() ? null : lines.get(lines.size() - 1);
    Span span = last == null || last.segment != null ? null : last.span;
    Line line =
        new Line(segment.entry().isNative() ? process.nameOf(segment.module()) : segment.module());
    // A package's line is told from where it is in source.
    line.function =
        segment.entry().isScript()
            ? frames.get(segment.innermost()).function()
            : Names.plainFunction(shownEntryName(segment));
    if (span != null && isBodyOf(span, segment)) {
      line = lines.remove(lines.size() - 1);
      line.acts.clear();
    } else if (span != null && span.activity().isToolStart()) {
      lines.remove(lines.size() - 1);
      line.span = span;
      line.essential = true;
      line.function = Runtimes.toolFunction(span.activity());
    } else if (spans.stream().allMatch(each -> each.stack() == 0) && isInitOrFini(segment)) {
      line.subject =
          isUnloading(segment)
              ? new Subject.Destructor(line.name)
              : new Subject.InProgress(new Operation(Activity.CONSTRUCTOR, "", line.name));
      line.essential = true;
    }
    line.segment = segment;
    line.callee = calleeOf(segment, inner);
    lines.add(line);
  }

  // A segment's entry is chosen without debug files, and may be glue that only they can name.
  private String shownEntryName(Stacks.Segment segment) {
    String name = Stacks.entryName(frames, segment);
    if (!name.isEmpty()) {
      return name;
    }
    for (int i = segment.outermost(); i >= segment.innermost(); i--) {
      String shown = frames.get(i).shown().function();
      if (Runtimes.roleOf(shown) != FunctionRole.GLUE) {
        return shown;
      }
    }
    return "";
  }

  private String calleeOf(Stacks.Segment segment, Stacks.@Nullable Segment inner) {
    String callee = frames.get(segment.innermost()).callee();
    if (callee.isEmpty() && inner != null) {

      callee =
          (inner.entry().language() == Language.JAVA ? Names.simple(inner.module()) + "." : "")
              + inner.entry().function();
    }
    String plain = Names.plainFunction(callee);
    FunctionRole role = Runtimes.roleOf(plain);
    return role == FunctionRole.RAW_SYSTEM_CALL || role == FunctionRole.GLUE ? "" : plain;
  }

  private boolean isBodyOf(Span span, Stacks.Segment segment) {
    return span.activity() == Activity.JNI_ONLOAD
        || (span.activity() == Activity.CONSTRUCTOR && isSameCode(span.subject(), segment));
  }

  // Every copy of a library runs the first copy's code, so the stack names the wrong one.
  private boolean isSameCode(@Nullable Library constructed, Stacks.Segment segment) {
    return constructed != null
        && process.mapped().stream()
            .anyMatch(
                library ->
                    library.path().equals(segment.module()) && library.isCopyOf(constructed));
  }

  private boolean isInitOrFini(Stacks.Segment segment) {
    return segment.outermost() + 1 < frames.size()
        && Runtimes.isLoader(frames.get(segment.outermost() + 1).module())
        && Runtimes.roleOf(segment.entry().function()) != FunctionRole.ALLOCATE;
  }

  private boolean isUnloading(Stacks.Segment segment) {
    for (Frame frame : frames.subList(segment.outermost(), frames.size())) {
      FunctionRole role = Runtimes.roleOf(frame.function());
      if (role == FunctionRole.OPEN_LIBRARY) {
        return false;
      }
      if (role == FunctionRole.CLOSE_LIBRARY || Stacks.isExit(frame)) {
        return true;
      }
    }
    return false;
  }
}
