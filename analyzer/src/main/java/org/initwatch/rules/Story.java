package org.initwatch.rules;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.initwatch.event.Activity;
import org.initwatch.event.Frame;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Library;
import org.initwatch.model.Names;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.initwatch.model.Stacks;
import org.jspecify.annotations.Nullable;

/** One thread's stack and open activities, told outermost first as a few steps. */
final class Story {
  private static final int CONTEXT_LINES = 4;
  private static final Set<String> LOADER_CALLS = Set.of("dlopen", "dlmopen", "dlclose");

  private final ProcessImage process;
  private final ThreadSample thread;
  private final List<Span> spans;
  private final List<Line> lines = new ArrayList<>();

  /** A step in the making. {@code name} is the library or class that acts. */
  static final class Line {
    final String name;
    String subject;
    String action = "";
    @Nullable Span span;
    Stacks.@Nullable Stay stay;
    boolean essential;
    Finding.Role role = Finding.Role.CALLS;

    Line(String name, String subject) {
      this.name = name;
      this.subject = subject;
    }

    boolean is(Predicate<Activity> kind) {
      return span != null && kind.test(span.activity());
    }

    void append(String text) {
      action = action.isEmpty() ? text : action + ", " + text;
    }
  }

  Story(ProcessImage process, ThreadSample thread) {
    this.process = process;
    this.thread = thread;
    this.spans = Stacks.liveSpans(process, thread);
    Deque<Span> pending = new ArrayDeque<>(spans.stream().filter(this::isWorthTelling).toList());
    List<Stacks.Stay> stays = Stacks.stays(thread.frames());
    for (int i = stays.size() - 1; i >= 0; i--) {
      Stacks.Stay stay = stays.get(i);
      while (!pending.isEmpty() && pending.element().stack() > stay.entry().stack()) {
        addSpan(pending.remove(), pending.peek());
      }
      addStay(stay, i == 0 ? null : stays.get(i - 1));
    }
    while (!pending.isEmpty()) {
      addSpan(pending.remove(), pending.peek());
    }
  }

  // Java's activities are told by their frames, and libomp's own ompt_start_tool only searches.
  private boolean isWorthTelling(Span span) {
    boolean searches =
        span.activity() == Activity.OMPT_START
            && spans.stream()
                .anyMatch(
                    inner -> inner.parent() == span && inner.activity() == Activity.OMPT_START);
    return !searches
        && span.activity() != Activity.TEST
        && (span.stack() != 0 || thread.frames().isEmpty());
  }

  private void addSpan(Span span, @Nullable Span next) {
    Library subject = span.subject();
    Line line =
        new Line(
            span.activity().isLoad()
                ? process.nameOf(span.name())
                : subject == null ? "" : subject.name(),
            span.title());
    line.span = span;
    line.essential = !span.activity().isLoad();
    if (next != null && PendingConstructors.isForeign(next)) {
      line.action = "still loading: pending constructors run";
      line.essential = true;
    } else if (span.activity() == Activity.EXIT) {
      line.action = "runs the exit handlers";
    }
    lines.add(line);
  }

  private void addStay(Stacks.Stay stay, Stacks.@Nullable Stay inner) {
    String name = stay.entry().java() ? stay.module() : process.nameOf(stay.module());
    Line last = lines.isEmpty() ? null : lines.get(lines.size() - 1);
    Span span = last == null || last.stay != null ? null : last.span;
    String function = Findings.plainFunction(Stacks.entryName(thread.frames(), stay));
    Line line = new Line(name, name);
    if (last != null
        && span != null
        && (span.activity() == Activity.JNI_ONLOAD
            || (span.activity() == Activity.CONSTRUCTOR && isSameCode(span.subject(), stay)))) {
      line = lines.remove(lines.size() - 1);
      function = "";
    } else if (span != null && span.activity().isToolStart()) {
      lines.remove(lines.size() - 1);
      line.span = span;
      line.essential = true;
      function =
          span.activity() == Activity.OMPT_INITIALIZE
              ? "OMPT initialize"
              : span.title().substring(span.title().lastIndexOf(' ') + 1);
    } else if (spans.stream().allMatch(each -> each.stack() == 0) && isInitOrFini(stay)) {
      line.subject = name + (isUnloading(stay) ? " destructor" : " constructor");
      line.essential = true;
    }
    line.stay = stay;
    Frame innermost = thread.frames().get(stay.innermost());
    String callee =
        Findings.plainFunction(
            !innermost.callee().isEmpty() || inner == null
                ? innermost.callee()
                : (inner.entry().java() ? inner.module().replaceFirst(".*\\.", "") + "." : "")
                    + inner.entry().function());
    line.action =
        (function
                + (callee.isEmpty() || callee.equals("syscall") || Stacks.isTemplateGlue(callee)
                    ? ""
                    : " calls " + callee))
            .strip();
    lines.add(line);
  }

  // Every copy of a library runs the first copy's code, so the stack names the wrong one.
  private boolean isSameCode(@Nullable Library constructed, Stacks.Stay stay) {
    return constructed != null
        && process.mapped().stream()
            .anyMatch(
                library ->
                    library.path().equals(stay.module())
                        && library.loaded().end() - library.loaded().start()
                            == constructed.loaded().end() - constructed.loaded().start()
                        && library.loaded().soname().equals(constructed.loaded().soname())
                        && library.loaded().buildId().equals(constructed.loaded().buildId()));
  }

  private boolean isInitOrFini(Stacks.Stay stay) {
    List<Frame> frames = thread.frames();
    return stay.outermost() + 1 < frames.size()
        && Names.isLoader(frames.get(stay.outermost() + 1).module())
        && !stay.entry().function().matches(".*(alloc|free|memalign)");
  }

  private boolean isUnloading(Stacks.Stay stay) {
    return thread.frames().stream()
        .skip(stay.outermost())
        .filter(frame -> Stacks.isExit(frame) || LOADER_CALLS.contains(frame.function()))
        .findFirst()
        .filter(frame -> !frame.function().endsWith("open"))
        .isPresent();
  }

  /** Marks where the thread took what {@code wanted} waits for. */
  void holds(Wait wanted, String description) {
    Hold hold =
        thread.holds().stream()
            .filter(each -> each.address() == wanted.address())
            .findFirst()
            .orElse(new Hold(wanted.resource(), 0, 0, 0));
    Line line = hold.resource().isJava() ? javaLineThatTook(hold, wanted) : lineThatTook(hold);
    if (line == null) {
      String library = process.place(hold.site()).libraryName();
      line = new Line(library, library.isEmpty() ? "earlier" : library);
      lines.add(0, line);
    }
    if (wanted.resource() == Resource.RUNTIME_START) {
      line.action = "starts up, holds its init lock";
    } else {
      line.append("holds " + description);
    }
    line.role = Finding.Role.HOLDS;
    line.essential = line.span == null || line.essential;
  }

  /** Marks the outer call of a library that the thread has entered twice. */
  void isInside(Stacks.Stay outer) {
    lines.stream()
        .filter(line -> outer.equals(line.stay))
        .forEach(
            line -> {
              line.append("has not returned");
              line.role = Finding.Role.HOLDS;
              line.essential = true;
            });
  }

  // The site of a Java hold is a place on the stack, perhaps in the JDK's code.
  private @Nullable Line javaLineThatTook(Hold hold, Wait wanted) {
    if (hold.site() == 0 && hold.resource() == Resource.JAVA_CLASS) {
      // Claimed, and waiting for its superclass before any code of its own has run.
      lines.add(new Line(wanted.label(), wanted.label()));
      return lines.get(lines.size() - 1);
    }
    Predicate<Line> around =
        line ->
            line.stay != null
                && line.stay.entry().java()
                && line.stay.entry().stack() >= hold.site();
    return hold.site() == 0
        ? lines.stream().filter(around).findFirst().orElse(null)
        : lines.stream().filter(around).reduce((outer, inner) -> inner).orElse(null);
  }

  private @Nullable Line lineThatTook(Hold hold) {
    if (hold.resource() == Resource.RUNTIME_START) {
      int tool =
          indexOf(
              line -> line.is(Activity::isToolStart) || line.action.startsWith("ompt_start_tool"));
      return tool > 0 ? lines.get(tool - 1) : null;
    }
    Place site = process.place(hold.site());
    Predicate<Line> inLibrary =
        line ->
            line.stay != null
                && site.library() != null
                && line.stay.module().equals(site.library().path());
    List<Predicate<Line>> guesses = new ArrayList<>();
    if (hold.resource() == Resource.LOADER_LIST_LOCK) {
      guesses.add(
          line ->
              line.action.endsWith("dl_iterate_phdr")
                  || callsThroughPlumbing(line, "dl_iterate_phdr"));
      guesses.add(inLibrary);
    }
    if (hold.resource().isLoaderLock()) {
      guesses.add(line -> line.is(activity -> activity.isLoad() || activity == Activity.DLCLOSE));
      guesses.add(line -> line.action.matches(".*calls dl\\w+"));
    }
    guesses.add(
        inLibrary.and(
            line ->
                framesOf(line).stream()
                    .anyMatch(
                        frame ->
                            frame.functionOffset() <= site.offset()
                                && site.offset() <= frame.offset() + 1)));
    guesses.add(inLibrary);
    int index =
        guesses.stream().mapToInt(this::indexOf).filter(found -> found >= 0).findFirst().orElse(-1);
    return index < 0 ? null : lines.get(index);
  }

  private boolean callsThroughPlumbing(Line line, String function) {
    int at = line.stay == null ? -1 : line.stay.innermost() - 1;
    while (at >= 0
        && Names.isPlumbing(thread.frames().get(at).module())
        && !thread.frames().get(at).function().equals(function)) {
      at--;
    }
    return at >= 0 && Names.isPlumbing(thread.frames().get(at).module());
  }

  /** Ends the story with what the thread does now. */
  void endsWith(String action) {
    Line last = lines.isEmpty() ? null : lines.get(lines.size() - 1);
    if (last != null
        && last.stay != null
        && last.role == Finding.Role.CALLS
        && thread.waiting().resource() == Resource.RUNTIME_START) {
      last.action = action;
    } else if (last != null && last.role == Finding.Role.CALLS) {
      last.append(action);
    } else {
      last = last == null ? new Line("", thread.name()) : copyOf(last);
      last.action = action;
      lines.add(last);
    }
    last.role = Finding.Role.WAITS;
    last.essential = true;
    dropDistantContext();
  }

  // The same code holds and waits: the call that it is in belongs to the second of the two steps.
  private static Line copyOf(Line line) {
    Line copy = new Line(line.name, line.subject);
    copy.stay = line.stay;
    line.action = line.action.replaceFirst(" ?calls [^,]*, ", " ").strip();
    return copy;
  }

  // The story begins at the load or constructor that the hold was taken in, or just before it.
  private void dropDistantContext() {
    int anchor = indexOf(line -> line.role == Finding.Role.HOLDS);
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

  int indexOf(Predicate<Line> wanted) {
    return IntStream.range(0, lines.size())
        .filter(i -> wanted.test(lines.get(i)))
        .findFirst()
        .orElse(-1);
  }

  private List<Frame> framesOf(Line line) {
    return line.stay == null
        ? List.of()
        : thread.frames().subList(line.stay.innermost(), line.stay.outermost() + 1);
  }

  List<Line> lines() {
    return lines;
  }

  List<Span> spans() {
    return spans;
  }

  /** The function by which the waiting library was entered; it does not vary between looks. */
  String waitingFunction() {
    List<Stacks.Stay> stays = Stacks.stays(thread.frames());
    return stays.isEmpty()
        ? ""
        : Findings.plainFunction(Stacks.entryName(thread.frames(), stays.get(0)));
  }

  List<Finding.Step> steps(int threadIndex, @Nullable Line breakAt) {
    List<Finding.Step> steps = new ArrayList<>();
    for (Line line : lines) {
      Optional<Frame> source =
          framesOf(line).stream()
              .filter(frame -> !frame.file().isEmpty() && !frame.file().startsWith("/usr/include/"))
              .findFirst();
      steps.add(
          new Finding.Step(
              threadIndex,
              line.role,
              line.subject,
              line.action,
              source.map(Frame::file).orElse(""),
              source.map(Frame::line).orElse(0),
              line == breakAt));
    }
    return steps;
  }

  /**
   * The libraries and classes that act in these stories, without those that only pass a call on.
   */
  static List<String> participants(List<Story> stories, String program) {
    Predicate<Line> ownCode =
        line ->
            !line.name.isEmpty() && !Names.isPlumbing(line.name) && !Names.isJdkClass(line.name);
    List<Line> all =
        stories.stream().flatMap(story -> story.lines.stream()).filter(ownCode).toList();
    Set<String> chosen =
        all.stream()
            .filter(line -> line.essential)
            .map(line -> line.name)
            .collect(Collectors.toCollection(HashSet::new));
    for (int i = all.size() - 1; i >= 0 && chosen.size() < 7; i--) {
      Line line = all.get(i);
      if (line.span == null && !line.name.equals(program)) {
        chosen.add(line.name);
      }
    }
    List<String> names =
        all.stream().map(line -> line.name).filter(chosen::contains).distinct().toList();
    return names.isEmpty() ? List.of(program) : names;
  }
}
