package org.initwatch.analysis.rules;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.ResourceCodes;
import org.initwatch.finding.Act;
import org.initwatch.finding.Cause;
import org.initwatch.finding.Evidence;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Fingerprints;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Situation;
import org.initwatch.finding.Step;
import org.initwatch.finding.Subject;
import org.initwatch.finding.Verdict;
import org.initwatch.model.Forcing;
import org.initwatch.model.ProcessImage;
import org.initwatch.runtime.Runtimes;

/**
 * Classes whose initialisers need each other. One thread gets through such a cycle, and two may
 * not. Only {@code prove} records them, since they are common.
 */
public final class ClassCycles implements Rule {
  private static final Resource CLASS =
      ResourceCodes.ALL.stream().filter(Resource::isClassInitialisation).findFirst().orElseThrow();

  @Override
  public List<Finding> apply(Inquiry inquiry, ProcessImage process) {
    // All subclasses that one initialiser makes are one fault.
    Map<List<String>, List<Forcing.Walk>> cycles = new LinkedHashMap<>();
    for (Forcing.Walk walk : process.forcing().walks()) {
      cycles
          .computeIfAbsent(
              List.of(walk.cycle().outer(), walk.cycle().closer()), unused -> new ArrayList<>())
          .add(walk);
    }
    return cycles.values().stream().map(walks -> finding(inquiry, process, walks)).toList();
  }

  private static Finding finding(Inquiry inquiry, ProcessImage process, List<Forcing.Walk> walks) {
    RuleId rule = RuleId.CLASS_CYCLE;
    Forcing.Walk walk = walks.get(0);
    String outer = walk.cycle().outer();
    String inner = walk.cycle().inner();
    List<Frame> stack = walk.stack();
    int innerEnd = (int) stack.stream().takeWhile(frame -> !isInitialiserOf(frame, outer)).count();
    int split =
        1
            + IntStream.range(0, innerEnd)
                .filter(i -> isInitialiserOf(stack.get(i), inner))
                .findFirst()
                .orElse(-1);
    List<Frame> ofFirst = stack.subList(split, stack.size());
    List<Frame> ofSecond = stack.subList(0, split);
    Act needsInner = Act.of(Act.Verb.WOULD_WAIT, CLASS, inner);
    Act needsOuter = Act.of(Act.Verb.WOULD_WAIT, CLASS, outer);
    Situation situation =
        new Situation(
            rule, false, List.of(CLASS, CLASS), List.of(), outer, false, Cause.Kind.UNKNOWN);
    return new Finding(
        Verdict.HAZARD,
        rule,
        Evidence.PREDICTED,
        Fingerprints.of(rule, List.of(outer, walk.cycle().closer()), List.of()),
        new Facts.ClassCycle(process, outer, walks),
        List.of(Origins.at(inquiry.run(), process, walk.span(), walk.time())),
        List.of(outer, inner),
        List.of(
            new Finding.Actor(walk.thread().tid(), walk.thread().name(), needsInner, ofFirst),
            new Finding.Actor(0, "second", needsOuter, ofSecond)),
        List.of(
            Step.of(
                0, Step.Role.HOLDS, new Subject.Code(outer), Act.of(Act.Verb.TAKES, CLASS, outer)),
            Step.of(
                1, Step.Role.HOLDS, new Subject.Code(inner), Act.of(Act.Verb.TAKES, CLASS, inner)),
            wait(
                    0,
                    outer,
                    ofFirst.stream().filter(frame -> !frame.module().equals(inner)).toList(),
                    needsInner)
                .asBreak(),
            wait(
                1,
                inner,
                ofSecond.stream().filter(frame -> !frame.module().equals(outer)).toList(),
                needsOuter)),
        List.of(),
        Runtimes.advice(outer, situation, List.of()));
  }

  private static boolean isInitialiserOf(Frame frame, String className) {
    return frame.isInitialiser() && frame.module().equals(className);
  }

  private static Step wait(int thread, String className, List<Frame> stack, Act act) {
    return Callsites.own(stack)
        .map(
            frame ->
                Step.of(thread, Step.Role.WAITS, new Subject.Code(frame.module()), act)
                    .in(frame.function())
                    .at(frame.file(), frame.line()))
        .orElse(Step.of(thread, Step.Role.WAITS, new Subject.Code(className), act));
  }
}
