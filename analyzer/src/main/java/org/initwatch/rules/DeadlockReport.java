package org.initwatch.rules;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.initwatch.event.Activity;
import org.initwatch.event.Event;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.Span;
import org.initwatch.model.Stacks;
import org.jspecify.annotations.Nullable;

/** Puts one deadlock into words: which kind it is, its story, and where to break it. */
final class DeadlockReport {
  private final Run run;
  private final ProcessImage process;
  private final Event.Snapshot snapshot;
  private final WaitGraph graph;
  private final boolean closed;
  private final List<ThreadSample> threads;
  private final List<Story> stories = new ArrayList<>();
  private final ThreadSample last;

  DeadlockReport(
      Run run,
      ProcessImage process,
      Event.Snapshot snapshot,
      WaitGraph graph,
      Deadlocks.Knot knot) {
    this.run = run;
    this.process = process;
    this.snapshot = snapshot;
    this.graph = graph;
    this.closed =
        knot.closed() || (knot.threads().size() == 1 && holdsWhatItWaitsFor(knot.threads().get(0)));
    this.threads = knot.threads();
    this.last = threads.get(threads.size() - 1);
    for (int i = 0; i < threads.size(); i++) {
      stories.add(
          story(
              threads.get(i),
              i > 0 ? threads.get(i - 1).waiting() : closed ? last.waiting() : null));
    }
  }

  private static boolean holdsWhatItWaitsFor(ThreadSample thread) {
    return thread.holds().stream().anyMatch(hold -> hold.address() == thread.waiting().address());
  }

  private Story story(ThreadSample thread, @Nullable Wait awaitedFor) {
    Story story = new Story(process, thread);
    Stacks.Stay outer = Stacks.reentered(thread.frames());
    if (awaitedFor != null
        && awaitedFor.resource() != Resource.THREAD
        && awaitedFor.resource() != Resource.CONDITION_WAITERS
        && awaitedFor.resource() != Resource.JAVA_TASK
        && awaitedFor.resource() != Resource.JVM_SAFEPOINT
        && awaitedFor.resource() != Resource.JVM_EXIT) {
      story.holds(awaitedFor, Findings.describe(heldAs(thread, awaitedFor), awaitedFor.label()));
    } else if (outer != null && !closed && thread.tid() == last.tid()) {
      story.isInside(outer);
    }
    story.endsWith(Findings.doing(thread.waiting()));
    return story;
  }

  private static Resource heldAs(ThreadSample owner, Wait wait) {
    return owner.holds().stream()
        .filter(hold -> hold.address() == wait.address())
        .map(Hold::resource)
        .findFirst()
        .orElse(wait.resource());
  }

  Finding finding() {
    Explanation rule = rule();
    Story.Line breakAt = breakingPoint(rule);
    List<Finding.Step> steps = new ArrayList<>();
    List<String> details = new ArrayList<>();
    List<String> triggers = new ArrayList<>();
    for (int i = 0; i < threads.size(); i++) {
      steps.addAll(stories.get(i).steps(i, breakAt));
      details.add(threads.get(i).waiting().resource() + " in " + stories.get(i).waitingFunction());
      triggers.addAll(Findings.triggers(process, threads.get(i).tid(), stories.get(i).spans()));
    }
    List<Finding.Origin> origin = Findings.origin(run, process, null);
    List<String> participants = Story.participants(stories, origin.get(0).program());
    Set<Integer> members = threads.stream().map(ThreadSample::tid).collect(Collectors.toSet());
    Set<Integer> heldUp =
        threads.stream()
            .flatMap(thread -> graph.pathsTo(thread).keySet().stream())
            .filter(tid -> !members.contains(tid))
            .collect(Collectors.toCollection(TreeSet::new));
    return new Finding(
        Verdict.DEADLOCK,
        rule.id(),
        closed || graph.isOrphaned(last) ? Evidence.OBSERVED : Evidence.INFERRED,
        Findings.fingerprint(rule, participants, details),
        summary(rule),
        origin,
        participants,
        threads.stream().map(Findings::actor).toList(),
        steps,
        heldUp.stream().map(graph::thread).map(Findings::actor).toList(),
        new Finding.Advice(fix(rule, breakAt), workaround(), triggers));
  }

  /** Whether a library's own thread has called out, and been called back into a wait. */
  static boolean isHandlerThread(ThreadSample thread, Event.Snapshot snapshot) {
    List<Stacks.Stay> stays = Stacks.stays(thread.frames());
    return stays.size() > 2
        && !stays.get(0).entry().java()
        && thread.tid() != snapshot.threads().get(0).tid()
        && stays.get(stays.size() - 1).module().equals(stays.get(0).module())
        && !Names.fileName(stays.get(0).module()).equals(snapshot.name());
  }

  private Explanation rule() {
    Resource wanted = last.waiting().resource();
    if (!closed
        && snapshot.forked()
        && !snapshot.idlesOnItsOwn()
        && (graph.isOrphaned(last) || threads.size() == 1)
        && !WaitGraph.reentersThroughLoader(last)) {
      return Explanation.FORK_INHERITED;
    }
    if (threads.size() == 1 && (closed || Stacks.reentered(last.frames()) != null)) {
      Story story = stories.get(0);
      int hold = story.indexOf(line -> line.role == Finding.Role.HOLDS);
      boolean opens =
          (WaitGraph.reentersThroughLoader(last)
                  && last.frames().stream().noneMatch(Stacks::isExit))
              || story.lines().stream().skip(hold + 1L).anyMatch(line -> line.is(Activity::isLoad));
      if (opens) {
        return Explanation.INIT_REENTRY;
      }
      if (wanted.isInitialisation() || startsTool()) {
        return Stacks.reentered(last.frames()) != null
            ? Explanation.STARTUP_HOOK
            : Explanation.INIT_REENTRY;
      }
      if (closed || (Stacks.reentersFunction(last.frames()) && !isHandlerThread(last, snapshot))) {
        return Explanation.SELF_WAIT;
      }
    }
    if (closed && awaited().contains(Resource.JVM_EXIT)) {
      return Explanation.JVM_EXIT;
    }
    if (threads.stream().anyMatch(thread -> thread.waiting().resource().isLoaderLock())) {
      return Explanation.LOADER_CYCLE;
    }
    if (startsTool()
        || threads.stream().anyMatch(thread -> thread.waiting().resource().isInitialisation())) {
      return Explanation.INIT_CYCLE;
    }
    return closed
        ? Explanation.LOCK_CYCLE
        : isHandlerThread(last, snapshot) ? Explanation.HANDLER_THREAD : Explanation.NO_RELEASER;
  }

  private List<Resource> awaited() {
    return threads.stream().map(thread -> thread.waiting().resource()).toList();
  }

  private boolean startsTool() {
    return stories.stream()
        .flatMap(story -> story.spans().stream())
        .anyMatch(span -> span.activity().isToolStart());
  }

  private String summary(Explanation rule) {
    String who =
        "Thread \"" + last.name() + "\"" + (threads.size() > 1 ? " (" + last.tid() + ")" : "");
    String what = Findings.describe(last.waiting().resource(), last.waiting().label());
    if (rule == Explanation.FORK_INHERITED) {
      return "This forked child waits for "
          + what
          + " that only a thread of its parent could release.";
    }
    if (rule == Explanation.HANDLER_THREAD) {
      return who
          + " is the handler thread of "
          + Names.fileName(Stacks.waitingModule(last.frames()))
          + ", and waits in a callback for work that only it can do.";
    }
    if (threads.size() == 1
        && (rule == Explanation.SELF_WAIT
            || rule == Explanation.INIT_REENTRY
            || rule == Explanation.STARTUP_HOOK)) {
      return who
          + " waits for "
          + what
          + (!closed
              ? " in a library that it has entered twice."
              : last.waiting().resource().isInitialisation()
                  ? ", which it began itself."
                  : ", which it holds itself.");
    }
    if (closed) {
      return threads.size()
          + " threads wait for each other, through "
          + threads.stream()
              .map(
                  thread ->
                      thread.waiting().resource() == Resource.THREAD
                          ? "a join"
                          : Findings.describe(
                              thread.waiting().resource(), thread.waiting().label()))
              .distinct()
              .limit(6)
              .collect(Collectors.joining(" and "))
          + ".";
    }
    return who
        + " waits for "
        + what
        + (graph.hasLostOwner(last)
            ? ", whose owner has ended."
            : threads.size() == 1
                ? ", and no thread is left that could release it."
                : ", and holds up the only threads that could release it.");
  }

  private Story.Line breakingPoint(Explanation rule) {
    // Whoever holds a loader lock or is initialising should not be the one to wait.
    int chosen =
        IntStream.range(0, threads.size())
            .boxed()
            .max(Comparator.comparingInt(this::blame))
            .orElseThrow();
    List<Story.Line> lines =
        stories.get(rule == Explanation.HANDLER_THREAD ? threads.size() - 1 : chosen).lines();
    int hold =
        IntStream.range(0, lines.size())
            .filter(i -> lines.get(i).role == Finding.Role.HOLDS)
            .findFirst()
            .orElse(-1);
    List<Story.Line> between = hold < 0 ? List.of() : lines.subList(hold + 1, lines.size() - 1);
    if (rule == Explanation.INIT_REENTRY
        || rule == Explanation.STARTUP_HOOK
        || rule == Explanation.SELF_WAIT
        || rule == Explanation.HANDLER_THREAD) {
      return between.stream()
          .filter(
              line ->
                  line.is(Activity::isLoad)
                      || (line.action.endsWith("dlopen") && !process.hasShim()))
          .findFirst()
          .orElse(
              between.isEmpty() ? lines.get(lines.size() - 1) : between.get(between.size() - 1));
    }
    if (hold >= 0 && heldBy(chosen) == Resource.LOADER_LIST_LOCK) {
      return lines.get(hold);
    }
    // A runtime's barrier or lock is not at fault for being used here.
    Resource wanted = threads.get(chosen).waiting().resource();
    boolean inRuntime =
        lines.size() > 1
            && (wanted == Resource.OPENMP_BARRIER
                || wanted == Resource.RUNTIME_LOCK
                || wanted == Resource.GIL);
    return between.stream()
        .filter(
            line -> line.is(activity -> activity == Activity.CONSTRUCTOR || activity.isToolStart()))
        .reduce((outer, inner) -> inner)
        .orElse(lines.get(lines.size() - (inRuntime ? 2 : 1)));
  }

  private Resource heldBy(int index) {
    return index == 0 && !closed
        ? Resource.NONE
        : threads.get((index + threads.size() - 1) % threads.size()).waiting().resource();
  }

  private boolean anyWaitsFor(Resource resource) {
    return threads.stream().anyMatch(thread -> thread.waiting().resource() == resource);
  }

  private int blame(int index) {
    if (index == 0 && !closed) {
      return Stacks.isStartingOrExiting(process, threads.get(0)) ? 1 : -1;
    }
    Resource held = heldBy(index);
    return held == Resource.LOADER_LIST_LOCK
        ? 5
        : held == Resource.LOADER_TLS_LOCK
            ? 0
            : held == Resource.LOADER_LOCK
                ? 4
                : held.isInitialisation()
                    ? 3
                    : held == Resource.THREAD
                            || held == Resource.JAVA_TASK
                            || held == Resource.CONDITION_WAITERS
                        ? 0
                        : 2;
  }

  private String fix(Explanation rule, Story.Line breakAt) {
    Span span = breakAt.span;
    String culprit =
        span != null && span.activity().isLoad() ? span.caller().libraryName() : breakAt.name;
    boolean inOmpt =
        stories.get(0).spans().stream().anyMatch(each -> each.activity() == Activity.OMPT_START);
    String text = JvmAdvice.fix(awaited()).orElse(rule.fix());
    if (rule == Explanation.INIT_REENTRY && inOmpt) {
      text = "open no library from ompt_start_tool; decline unless a tool was asked for";
    } else if (anyWaitsFor(Resource.LOADER_LIST_LOCK)) {
      text =
          "in a dl_iterate_phdr callback, only copy what you need into room set aside; allocate, lock and look up after the walk";
    } else if (anyWaitsFor(Resource.LOADER_TLS_LOCK)) {
      text = "use initial-exec thread-local storage here, or touch it before taking the lock";
    } else if (anyWaitsFor(Resource.CONDITION_WAITERS)) {
      text =
          "wake and join the waiting threads before the condition variable is destroyed, or never destroy it";
    }
    return culprit.isEmpty() ? text : culprit + ": " + text;
  }

  private String workaround() {
    List<Span> spans = stories.stream().flatMap(story -> story.spans().stream()).toList();
    String withoutTool = Findings.withoutTool(spans);
    if (!withoutTool.isEmpty()) {
      return withoutTool;
    }
    if (anyWaitsFor(Resource.OPENMP_BARRIER)) {
      return "OMP_THREAD_LIMIT=1 (runs OpenMP code on one thread)";
    }
    return JvmAdvice.tryNow(
        awaited(),
        threads.stream()
            .map(ThreadSample::waiting)
            .filter(wait -> wait.resource() == Resource.JAVA_CLASS)
            .map(Wait::label)
            .findFirst()
            .orElse(""));
  }
}
