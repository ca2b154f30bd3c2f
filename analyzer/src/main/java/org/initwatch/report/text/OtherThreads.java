package org.initwatch.report.text;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.event.Resource;
import org.initwatch.explain.StepWords;
import org.initwatch.finding.Act;
import org.initwatch.finding.Finding;

/**
 * The threads that are beside a stall's chain: equal ones once, the odd first, the idle in a line.
 */
final class OtherThreads {
  private static final int GROUP_LIMIT = 20;

  private OtherThreads() {}

  static List<String> of(List<Finding.Actor> threads, ThreadTitles titles) {
    Map<List<Object>, List<Finding.Actor>> alike = new LinkedHashMap<>();
    for (Finding.Actor actor : threads) {
      List<Object> key =
          List.of(
              actor.doing().verb(),
              actor.doing().resource(),
              actor.stack().stream().map(frame -> frame.at(0)).toList());
      alike.computeIfAbsent(key, unused -> new ArrayList<>()).add(actor);
    }
    List<List<Finding.Actor>> groups =
        alike.values().stream()
            .sorted(
                Comparator.comparing((List<Finding.Actor> group) -> isIdle(group.get(0)))
                    .thenComparing(List::size))
            .toList();
    List<String> lines =
        new ArrayList<>(groups.isEmpty() ? List.of() : List.of("", "Other threads:"));
    for (List<Finding.Actor> group : groups.subList(0, Math.min(GROUP_LIMIT, groups.size()))) {
      Finding.Actor first = group.get(0);
      String line =
          "  "
              + titles.of(first)
              + " "
              + StepWords.doing(first)
              + (isIdle(first) ? StackText.whereabouts(first) : "");
      lines.add(line + (group.size() > 1 ? "; " + group.size() + " threads alike" : ""));
      lines.addAll(isIdle(first) ? List.of() : StackText.shortOf(first));
    }
    int left = groups.stream().skip(GROUP_LIMIT).mapToInt(List::size).sum();
    if (left > 0) {
      lines.add("  ... and " + left + " more threads in the JSON report");
    }
    return lines;
  }

  private static boolean isIdle(Finding.Actor actor) {
    Act doing = actor.doing();
    return doing.verb() == Act.Verb.SLEEPS
        || (doing.verb() != Act.Verb.SPINS
            && Set.of(
                    Resource.Kind.WAKE_UP,
                    Resource.Kind.CONDITION,
                    Resource.Kind.TEAM_BARRIER,
                    Resource.Kind.INTERPRETER_LOCK,
                    Resource.Kind.INPUT,
                    Resource.Kind.SHARED,
                    Resource.Kind.REQUEST)
                .contains(doing.resource().kind()));
  }
}
