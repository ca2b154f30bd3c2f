package org.initwatch.rules;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.initwatch.event.Activity;
import org.initwatch.event.Event;
import org.initwatch.event.Resource;
import org.initwatch.model.LockOrder;
import org.initwatch.model.LockOrder.Lock;
import org.initwatch.model.LockOrder.Use;
import org.initwatch.model.Names;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.Span;
import org.initwatch.model.ThreadHistory;
import org.jspecify.annotations.Nullable;

/**
 * Hangs that another schedule of this run would have: opposite lock orders, and joins under locks.
 */
final class Hazards implements Rule {

  @Override
  public List<Finding> apply(Run run, ProcessImage process) {
    LockOrder order = process.lockOrder();
    List<Finding> findings = new ArrayList<>();
    if (!order.requests().isEmpty()) {
      CycleSearch search = new CycleSearch(order.requests());
      if (search.gaveUp()) {
        run.noteLimit(
            "the lock orders of " + process.program() + " were too tangled to search to the end");
      }
      search.cycles().stream()
          .filter(cycle -> isTrustworthy(order, cycle))
          .forEach(cycle -> findings.add(new Schedule(run, process).ofCycle(cycle)));
    }
    order.joins().stream()
        .filter(join -> !isHandedOver(order, join.held().lock()))
        .forEach(join -> findings.add(new Schedule(run, process).ofJoin(join)));
    return findings;
  }

  private static boolean isTrustworthy(LockOrder order, List<CycleSearch.Edge> cycle) {
    // A std::mutex has no init or destroy call, so freed objects that are allocated again in the
    // other order look like an inversion, always within one piece of code.
    boolean sameCode =
        cycle.stream()
                .map(edge -> List.of(edge.held().site(), edge.request().wanted().site()))
                .distinct()
                .count()
            == 1;
    boolean mayBeReused =
        cycle.stream()
            .map(edge -> edge.held().lock())
            .anyMatch(
                lock ->
                    lock.kind().isPthreadLock()
                        && lock.generation() == 0
                        && lock.place().library() == null);
    return !(sameCode && mayBeReused)
        && cycle.stream().noneMatch(edge -> isHandedOver(order, edge.held().lock()));
  }

  private static boolean isHandedOver(LockOrder order, Lock lock) {
    return order.isHandedOver(lock.place().address());
  }

  /** Writes down the schedule that would hang: every thread takes its lock, and then each waits. */
  private static final class Schedule {
    private final Run run;
    private final ProcessImage process;
    private final List<Finding.Actor> actors = new ArrayList<>();
    private final List<Finding.Step> holds = new ArrayList<>();
    private final List<Finding.Step> waits = new ArrayList<>();
    private final Set<String> participants = new LinkedHashSet<>();
    private final List<String> details = new ArrayList<>();
    private final List<Resource> resources = new ArrayList<>();
    private String javaClass = "";
    private long latest;

    Schedule(Run run, ProcessImage process) {
      this.run = run;
      this.process = process;
    }

    Finding ofCycle(List<CycleSearch.Edge> cycle) {
      for (CycleSearch.Edge edge : cycle) {
        Use wanted = edge.request().wanted();
        latest = Math.max(latest, edge.request().time());
        hold(edge.held(), edge.request().span());
        if (isLazyLink(edge)) {
          await(
              edge.request().moment().thread(),
              edge.held().site(),
              describe(wanted) + " as the JVM looks up native code");
        } else {
          await(edge.request().moment().thread(), wanted.site(), describe(wanted));
        }
        resources.add(wanted.mode());
        if (wanted.mode() == Resource.JAVA_CLASS) {
          javaClass = name(wanted.lock());
        }
        details.add(identity(edge.held()) + " then " + identity(wanted));
      }
      // The order to change is that of the code that runs under a loader lock or an initialiser.
      int culprit =
          IntStream.range(0, cycle.size())
              .boxed()
              .max(Comparator.comparing(index -> blame(cycle.get(index))))
              .orElseThrow();
      String summary =
          cycle.size()
              + " threads take "
              + cycle.stream()
                  .map(edge -> describe(edge.held()))
                  .collect(Collectors.joining(" and "))
              + " in an order that can deadlock.";
      return finding(
          Explanation.LOCK_ORDER,
          summary,
          culprit,
          cycle.stream()
              .map(CycleSearch.Edge::request)
              .sorted(Comparator.comparingLong(request -> -request.time()))
              .map(LockOrder.Request::span)
              .filter(Objects::nonNull)
              .findFirst()
              .orElse(null),
          List.of());
    }

    // The JVM calls dlsym on a native method's first call, and dlopen for System.load.
    private static boolean isLazyLink(CycleSearch.Edge edge) {
      return edge.request().wanted().site().libraryName().equals("libjvm.so")
          && edge.held().site().java() != null;
    }

    private static int blame(CycleSearch.Edge edge) {
      if (isLazyLink(edge)) {
        return -1;
      }
      Resource held = edge.held().mode();
      return held == Resource.LOADER_LIST_LOCK
          ? 3
          : edge.request().wanted().mode().isLoaderLock() ? 2 : held.isInitialisation() ? 1 : 0;
    }

    Finding ofJoin(LockOrder.Join join) {
      hold(join.held(), join.span());
      // std::thread::join is the C++ runtime's; the thread's own code says whose it is.
      await(
          join.joiner(),
          Names.isPlumbing(join.joinSite().libraryName()) ? Place.NOWHERE : join.joinSite(),
          "thread " + join.joined().tid());
      await(join.joined(), join.requestSite(), describe(join.held()));
      details.add(identity(join.held()) + " then join of " + function(join.requestSite()));
      List<Span> path = join.span() == null ? List.of() : join.span().path();
      return finding(
          Explanation.JOIN_UNDER_LOCK,
          "A thread waits for another under "
              + describe(join.held())
              + ", which the other uses too.",
          0,
          join.span(),
          Findings.triggers(process, join.joiner().tid(), path));
    }

    private void hold(Use held, @Nullable Span within) {
      List<Span> path = within == null ? List.of() : within.path();
      Span load =
          held.mode() != Resource.LOADER_LOCK && held.mode() != Resource.LOADER_TLS_LOCK
              ? null
              : path.stream()
                  .filter(span -> span.activity().isLoad() || span.activity() == Activity.DLCLOSE)
                  .findFirst()
                  .orElse(null);
      if (load == null) {
        holds.add(step(Finding.Role.HOLDS, held.site(), "takes " + describe(held)));
        addLabel(held);
        return;
      }
      holds.add(
          new Finding.Step(
              actors.size(),
              Finding.Role.HOLDS,
              load.title(),
              "takes " + describe(held),
              "",
              0,
              false));
      for (Span span : path.subList(path.indexOf(load) + 1, path.size())) {
        holds.add(
            new Finding.Step(actors.size(), Finding.Role.CALLS, span.title(), "", "", 0, false));
        if (span.subject() != null && !span.activity().isLoad()) {
          participants.add(span.subject().name());
        }
      }
    }

    private void addLabel(Use use) {
      String label = process.label(use.lock().kind(), use.lock().place().address());
      if (use.mode() == Resource.JAVA_CLASS && !label.isEmpty()) {
        participants.add(label);
      }
    }

    private void await(ThreadHistory thread, Place site, String what) {
      waits.add(step(Finding.Role.WAITS, site, "would wait for " + what));
      actors.add(
          new Finding.Actor(thread.tid(), thread.name(), "would wait for " + what, List.of()));
    }

    private Finding.Step step(Finding.Role role, Place site, String action) {
      Event.Symbol symbol = run.symbol(site.call());
      if (!Names.isPlumbing(site.libraryName()) && !Names.isJdkClass(site.libraryName())) {
        participants.add(site.libraryName());
      }
      return new Finding.Step(
          actors.size(),
          role,
          site.libraryName(),
          (function(site) + " " + action).strip(),
          symbol.file(),
          symbol.line(),
          false);
    }

    private String function(Place site) {
      return Findings.plainFunction(run.symbol(site.call()).name());
    }

    private String name(Lock lock) {
      if (lock.kind().isLoaderLock()
          || lock.kind() == Resource.JAVA_LIBRARY_LOCK
          || lock.kind() == Resource.GIL) {
        return "";
      }
      String label = process.label(lock.kind(), lock.place().address());
      return label.isEmpty() ? run.symbol(lock.place()).name() : label;
    }

    private String describe(Use use) {
      return Findings.describe(use.mode(), name(use.lock()));
    }

    // A lock's own name outlasts inlining; one without a name goes by the function that takes it.
    private String identity(Use use) {
      String name = Findings.plainFunction(name(use.lock()));
      return use.lock().kind()
          + " "
          + (name.isEmpty() && use.mode() != Resource.GIL ? "in " + function(use.site()) : name);
    }

    private Finding finding(
        Explanation rule,
        String summary,
        int culprit,
        @Nullable Span within,
        List<String> triggers) {
      waits.set(culprit, waits.get(culprit).asBreak());
      List<String> names =
          participants.isEmpty() ? List.of(process.program()) : List.copyOf(participants);
      String owner = waits.get(culprit).subject();
      return new Finding(
          Verdict.HAZARD,
          rule.id(),
          Evidence.PREDICTED,
          Findings.fingerprint(rule, names, details),
          summary,
          Findings.origin(run, process, within, latest),
          names,
          actors,
          Stream.concat(holds.stream(), waits.stream()).toList(),
          List.of(),
          new Finding.Advice(
              (owner.isEmpty() ? "" : owner + ": ") + JvmAdvice.fix(resources).orElse(rule.fix()),
              JvmAdvice.tryNow(resources, javaClass),
              triggers));
    }
  }
}
