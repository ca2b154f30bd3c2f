package org.initwatch.analysis.rules;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.initwatch.analysis.story.Line;
import org.initwatch.analysis.story.Participants;
import org.initwatch.analysis.story.Story;
import org.initwatch.analysis.waits.Node;
import org.initwatch.analysis.waits.WaitChain;
import org.initwatch.finding.Advice;
import org.initwatch.finding.Evidence;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Fingerprints;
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
        findings.add(finding(inquiry.run(), new Deadlock(chain)));
      }
    }
    return findings;
  }

  private static Finding finding(Run run, Deadlock deadlock) {
    DeadlockRule rule =
        MOST_SPECIFIC_FIRST.stream()
            .filter(each -> each.matches(deadlock))
            .findFirst()
            .orElseThrow();
    List<Node> threads = deadlock.threads();
    Line breakAt = rule.breakPoint(deadlock);
    List<Step> steps = new ArrayList<>();
    List<String> details = new ArrayList<>();
    List<Advice.Trigger> triggers = new ArrayList<>();
    for (int i = 0; i < threads.size(); i++) {
      Node node = threads.get(i);
      Story story = deadlock.stories().get(i);
      steps.addAll(story.steps(i, breakAt));
      details.add(Fingerprints.byFunction(node.awaited(), Stacks.waitingFunction(node.frames())));
      triggers.addAll(Triggers.of(node.process().image(), node.thread().tid(), story.spans()));
    }
    List<Finding.Origin> origins =
        threads.stream()
            .map(node -> node.process().image())
            .distinct()
            .map(image -> Origins.of(run, image, null))
            .toList();
    List<String> participants = Participants.of(deadlock.stories(), origins.get(0).program());
    Node last = deadlock.last();
    Situation situation =
        new Situation(
            rule.id(), true, deadlock.awaited(), deadlock.activities(), awaitedClass(threads));
    return new Finding(
        Verdict.DEADLOCK,
        rule.id(),
        deadlock.isClosed() || last.isOrphaned() ? Evidence.OBSERVED : Evidence.INFERRED,
        Fingerprints.of(rule.id(), participants, details),
        new Facts.Deadlock(
            deadlock.isClosed(),
            last.hasLostOwner(),
            Names.fileName(Stacks.waitingModule(last.frames()))),
        origins,
        participants,
        threads.stream().map(node -> Finding.Actor.of(node.thread())).toList(),
        steps,
        bystanders(threads),
        Runtimes.advice(breakAt.culprit(), situation, triggers));
  }

  private static String awaitedClass(List<Node> threads) {
    return threads.stream()
        .filter(node -> node.awaited().isClassInitialisation())
        .map(node -> node.waiting().label())
        .findFirst()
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
