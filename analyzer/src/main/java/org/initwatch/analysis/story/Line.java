package org.initwatch.analysis.story;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.initwatch.event.Activity;
import org.initwatch.event.Frame;
import org.initwatch.finding.Act;
import org.initwatch.finding.Step;
import org.initwatch.finding.Subject;
import org.initwatch.model.Span;
import org.initwatch.runtime.FunctionRole;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/** A {@link Step} in the making. */
public final class Line {
  /** The library or class that acts. */
  final String name;

  Subject subject;
  String function = "";
  String callee = "";
  final List<Act> acts = new ArrayList<>(1);
  @Nullable Span span;
  Stacks.@Nullable Segment segment;

  /** Its place in source, where that is not its segment's. */
  @Nullable Frame source;

  Step.Role role = Step.Role.CALLS;

  /** Whether it does more than pass a call on, and so is a participant. */
  boolean essential;

  Line(String name, Subject subject) {
    this.name = name;
    this.subject = subject;
  }

  Line(String name) {
    this(name, new Subject.Code(name));
  }

  public String name() {
    return name;
  }

  /** Who to change if the cycle is to be broken here: for a load, the library that made it. */
  public String culprit() {
    return span != null && span.activity().isLoad() ? span.caller().libraryName() : name;
  }

  public boolean is(Predicate<Activity> kind) {
    return span != null && kind.test(span.activity());
  }

  public boolean isScript() {
    return source != null ? source.isScript() : segment != null && segment.entry().isScript();
  }

  boolean isUsersScript() {
    return segment != null && Stacks.isUsersScript(segment.entry());
  }

  public FunctionRole calls() {
    return Runtimes.roleOf(callee);
  }

  /** Makes this act all that the line says. */
  void doOnly(Act act) {
    function = "";
    callee = "";
    acts.clear();
    acts.add(act);
  }

  List<Frame> framesIn(List<Frame> stack) {
    return segment == null
        ? List.of()
        : stack.subList(segment.innermost(), segment.outermost() + 1);
  }

  /** The innermost frame that has a place in source, outside the system's headers. */
  Optional<Frame> sourceIn(List<Frame> stack) {
    return Optional.ofNullable(source)
        .or(
            () ->
                framesIn(stack).stream()
                    .filter(
                        frame ->
                            !frame.file().isEmpty()
                                && !frame.file().startsWith("/usr/include/")
                                && !frame.file().contains("/include/c++/"))
                    .findFirst());
  }

  static int lastIndexOf(List<Line> lines, Predicate<Line> wanted) {
    return IntStream.range(0, lines.size()).filter(i -> wanted.test(lines.get(i))).max().orElse(-1);
  }

  static int indexOf(List<Line> lines, Predicate<Line> wanted) {
    return IntStream.range(0, lines.size())
        .filter(i -> wanted.test(lines.get(i)))
        .findFirst()
        .orElse(-1);
  }
}
