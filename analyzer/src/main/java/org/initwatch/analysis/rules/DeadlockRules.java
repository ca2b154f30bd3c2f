package org.initwatch.analysis.rules;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.initwatch.analysis.story.Line;
import org.initwatch.analysis.story.Story;
import org.initwatch.analysis.waits.Node;
import org.initwatch.analysis.waits.WaitChain;
import org.initwatch.event.Language;
import org.initwatch.event.ThreadSample;
import org.initwatch.finding.Advice;
import org.initwatch.finding.Cause;
import org.initwatch.finding.Evidence;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Situation;
import org.initwatch.finding.Step;
import org.initwatch.finding.Verdict;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;

/** Gives each deadlock to the first rule that matches it, and makes its finding. */
public final class DeadlockRules implements Rule {
  private static final List<DeadlockRule> MOST_SPECIFIC_FIRST =
      List.of(
          new ForkInherited(),
          new InitReentry(),
          new StartupHookReentry(),
          new SelfDeadlock(),
          new ExitWait(),
          new LoaderLockCycle(),
          new InitCycle(),
          new LockCycle(),
          new HandlerThreadWait(),
          new NoReleaser());

  @Override
  public List<Finding> apply(Inquiry inquiry, ProcessImage process) {
    List<Finding> findings = new ArrayList<>(0);
    for (WaitChain chain : inquiry.chainsThrough(process)) {
      if (!chain.awaitsAlarm()) {
        findings.add(finding(inquiry.run(), chain));
      }
    }
    return findings;
  }

  private static Finding finding(Run run, WaitChain chain) {
    Deadlock deadlock = new Deadlock(chain, thread -> thread);
    DeadlockRule rule =
        MOST_SPECIFIC_FIRST.stream()
            .filter(each -> each.matches(deadlock))
            .findFirst()
            .orElseThrow();
    List<Node> threads = deadlock.threads();
    Line breakAt = rule.breakPoint(deadlock);
    List<Step> steps = new ArrayList<>();

    List<Advice.Trigger> triggers = new ArrayList<>(rule.triggers(deadlock));
    for (int i = 0; i < threads.size(); i++) {
      Node node = threads.get(i);
      Story story = deadlock.stories().get(i);
      steps.addAll(story.steps(i, breakAt));

      triggers.addAll(Triggers.of(node.process().image(), node.thread().tid(), story.spans()));
      triggers.addAll(Triggers.fromClues(node.process().snapshot().background(), node.thread()));
    }
    List<Finding.Origin> origins =
        threads.stream()
            .map(node -> node.process().image())
            .distinct()
            .map(image -> Origins.of(run, image, null))
            .toList();
    String program = origins.get(0).program();
    Finding.Identity identity = deadlock.identity(rule.id(), program);
    Node last = deadlock.last();
    Situation situation =
        new Situation(
            rule.id(),
            true,
            deadlock.awaited(),
            deadlock.activities(),
            awaitedClass(threads, deadlock.culpritAt(breakAt)),
            deadlock.runsScript(),
            Cause.Kind.UNKNOWN);
    return new Finding(
        Verdict.DEADLOCK,
        rule.id(),
        evidenceOf(deadlock),
        identity.fingerprint(),
        new Facts.Deadlock(
            deadlock.isClosed(),
            last.hasLostOwner(),
            Names.fileName(Stacks.waitingModule(last.frames()))),
        origins,
        identity.participants(),
        threads.stream().map(node -> Finding.Actor.of(node.thread())).toList(),
        steps,
        bystanders(threads),
        Runtimes.advice(deadlock.culpritAt(breakAt), situation, triggers),
        // No baseline knows a wait for a script's own lock by its interpreter's frames.
        deadlock.awaited().stream().anyMatch(resource -> resource.language() == Language.PYTHON)
            ? identity
            : new Deadlock(chain, ThreadSample::withoutSource).identity(rule.id(), program),
        null);
  }

  private static Evidence evidenceOf(Deadlock deadlock) {
    if (deadlock.threads().stream()
        .anyMatch(node -> node.process().image().forcing().partiesInPosition() > 0)) {
      return Evidence.FORCED;
    }
    return deadlock.isClosed() || deadlock.last().isOrphaned()
        ? Evidence.OBSERVED
        : Evidence.INFERRED;
  }

  // A subclass that is initialised before the class that makes it would leave that half done.
  private static String awaitedClass(List<Node> threads, String culprit) {
    return threads.stream()
        .filter(node -> node.awaited().isClassInitialisation())
        .map(node -> node.waiting().label())
        .reduce((first, later) -> later.equals(culprit) ? later : first)
        .orElse("");
  }

  private static List<Finding.Actor> bystanders(List<Node> threads) {
    Set<Node> members = Set.copyOf(threads);
    return threads.stream()
        .flatMap(node -> node.pathsHere().keySet().stream())
        .filter(node -> !members.contains(node))
        .distinct()
        .map(node -> Finding.Actor.of(node.thread()))
        .sorted(Comparator.comparingInt(Finding.Actor::tid))
        .toList();
  }
}
