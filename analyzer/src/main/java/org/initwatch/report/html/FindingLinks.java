package org.initwatch.report.html;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.initwatch.event.Entry;
import org.initwatch.explain.StepWords;
import org.initwatch.finding.Act;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Step;
import org.initwatch.finding.Subject;
import org.initwatch.model.Forcing;
import org.initwatch.model.Operation;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;
import org.jspecify.annotations.Nullable;

/** Gives each thread and step of a finding a stack and a bar, and says which they are. */
final class FindingLinks {
  /** Indexes: of a sheet, of a stack and a bar in it, and of a frame, which may be -1. */
  record Target(int sheet, int stack, int bar, int frame) {}

  private final Finding finding;
  private final List<Target> threads = new ArrayList<>();
  private final Target[] steps;

  FindingLinks(Finding finding, Sheets sheets) {
    this.finding = finding;
    steps = new Target[finding.steps().size()];
    for (Finding.Actor actor : finding.threads()) {
      addThread(threads.size(), actor, sheets.of(finding, actor));
    }
    for (Finding.Actor actor : finding.bystanders()) {
      // A stall has its bystanders among its threads too.
      int known = finding.threads().indexOf(actor);
      threads.add(known >= 0 ? threads.get(known) : bystander(actor, sheets.of(finding, actor)));
    }
  }

  Finding finding() {
    return finding;
  }

  /** Those of its threads, and then those of its bystanders. */
  List<Target> threads() {
    return Collections.unmodifiableList(threads);
  }

  List<Target> steps() {
    return List.of(steps);
  }

  private Target bystander(Finding.Actor actor, Sheet sheet) {
    int bar = sheet.bars().stateOf(actor);
    String part = "held up by " + finding.rule().id();
    return new Target(
        sheet.index(), sheet.add(new Sheet.Stack(actor, part, bar, List.of())), bar, -1);
  }

  private void addThread(int thread, Finding.Actor actor, Sheet sheet) {
    ProcessImage process = sheet.track().process();
    List<Step> own = finding.steps().stream().filter(step -> step.thread() == thread).toList();
    Span within = spanOf(thread, actor, process);
    int bar = barOf(thread, actor, sheet, within);
    List<String> standIns = actor.stack().isEmpty() ? standIns(own) : List.of();
    String part =
        finding.facts() instanceof Facts.Stall stall && thread >= stall.length()
            ? Sheet.BESIDE_A_STALL
            : finding.rule().id();
    int stack = sheet.add(new Sheet.Stack(actor, part, bar, standIns));
    threads.add(new Target(sheet.index(), stack, bar, -1));

    StepFrames frames = new StepFrames(actor.stack(), process);
    List<Span> path = new ArrayList<>(within == null ? List.of() : within.path());
    Span around = null;
    for (int i = 0, told = 0; i < steps.length; i++) {
      Step step = finding.steps().get(i);
      if (step.thread() == thread) {
        Span span =
            step.subject() instanceof Subject.InProgress running
                ? take(running.operation(), path, process, within)
                : null;
        around = span == null ? around : span;
        told++;
        steps[i] =
            new Target(
                sheet.index(),
                stack,
                step.role() == Step.Role.WAITS || around == null
                    ? bar
                    : sheet.bars().linkTo(around),
                standIns.isEmpty()
                    ? frames.next(step, span)
                    : Math.max(-1, standIns.size() - told));
      }
    }
  }

  /** The innermost activity that a thread was in the middle of, for this finding. */
  private @Nullable Span spanOf(int thread, Finding.Actor actor, ProcessImage process) {
    if (finding.facts() instanceof Facts.Schedule schedule && thread < schedule.sides().size()) {
      return schedule.sides().get(thread).span();
    } else if (finding.facts() instanceof Facts.ClassCycle cycle) {
      return thread == 0 ? cycle.walks().get(0).span() : null;
    } else if (finding.facts() instanceof Facts.NearMiss miss) {
      return process.spans().stream()
          .filter(span -> span.tid() == actor.tid() && span.isConstructorOfAnotherLoad())
          .map(Span::parent)
          .filter(load -> load != null && load.operation().equals(miss.load()))
          .findFirst()
          .orElse(null);
    }
    List<Span> open = process.openSpans(actor.tid());
    return open.isEmpty() ? null : open.get(open.size() - 1);
  }

  private int barOf(int thread, Finding.Actor actor, Sheet sheet, @Nullable Span within) {
    ProcessImage process = sheet.track().process();
    Bars bars = sheet.bars();
    String predicted = "(predicted; this run went on)";
    if (finding.facts() instanceof Facts.Schedule schedule && thread < schedule.sides().size()) {
      return bars.mark(actor, schedule.sides().get(thread).time(), predicted);
    } else if (finding.facts() instanceof Facts.ClassCycle cycle) {
      Forcing.Walk walk = cycle.walks().get(0);
      return bars.mark(actor, walk.time(), predicted);
    } else if (finding.facts() instanceof Facts.NearMiss && within != null) {
      return bars.linkTo(within);
    }
    Act.Verb verb = actor.doing().verb();
    Entry fatal = process.fatalSignal();
    return verb == Act.Verb.DIED || verb == Act.Verb.COULD_NOT_START
        ? bars.mark(actor, fatal == null ? process.lastTime() : fatal.time(), "")
        : bars.stateOf(actor);
  }

  /** The outermost of the path that is left, or else one that ran inside the innermost. */
  private static @Nullable Span take(
      Operation operation, List<Span> path, ProcessImage process, @Nullable Span within) {
    Optional<Span> found =
        Stream.concat(
                path.stream(),
                process.spans().stream().filter(span -> within != null && span.parent() == within))
            .filter(span -> span.operation().equals(operation))
            .findFirst();
    found.ifPresent(span -> path.subList(0, path.indexOf(span) + 1).clear());
    return found.orElse(null);
  }

  /** The steps, innermost first. Those of a near miss that follow its load did not nest. */
  private List<String> standIns(List<Step> own) {
    List<String> lines = new ArrayList<>();
    for (Step step : own) {
      String place = StepWords.place(step.file(), step.line());
      lines.add(
          0,
          (StepWords.subject(step) + " " + StepWords.action(step)).strip()
              + (place.isEmpty() ? "" : " (" + place + ")"));
      if (step.breakHere() && finding.facts() instanceof Facts.NearMiss) {
        break;
      }
    }
    return lines;
  }
}
