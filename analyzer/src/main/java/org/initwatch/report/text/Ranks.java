package org.initwatch.report.text;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.initwatch.analysis.Analysis;
import org.initwatch.analysis.Job;
import org.initwatch.explain.FrameWords;
import org.initwatch.finding.Finding;

/** Where a finding is, in words. */
public final class Ranks {
  private Ranks() {}

  /** Such as {@code in app on ranks 0-3 (pid 4121 on node7, and 3 more)}. */
  public static String where(Finding finding) {
    Finding.Origin first = finding.origins().get(0);
    List<Integer> ranks =
        finding.origins().stream().map(Finding.Origin::rank).filter(rank -> rank >= 0).toList();
    int others = finding.origins().size() - 1;
    return "in "
        + first.program()
        + (ranks.isEmpty()
            ? ""
            : " on " + describe(first.isExecutor() ? "executor" : "rank", ranks))
        + " (pid "
        + first.pid()
        + (ranks.isEmpty() || first.host().isEmpty() ? "" : " on " + first.host())
        + (first.core().isEmpty() ? "" : ", from " + first.core())
        + (others > 0 ? ", and " + others + " more" : "")
        + ")";
  }

  /** What became of the other ranks; empty when there are none, or they finished. */
  public static String others(Finding finding, Analysis analysis) {
    Map<String, List<Integer>> byWait = new LinkedHashMap<>();
    for (Job.Peer peer : Job.peersOf(finding, analysis)) {
      byWait
          .computeIfAbsent(
              peer.waitsIn() + FrameWords.source(peer.file(), peer.line()),
              unused -> new ArrayList<>())
          .add(peer.rank());
    }
    return byWait.entrySet().stream()
        .sorted(Comparator.comparing(group -> group.getValue().size()))
        .map(
            group ->
                describe(group.getValue())
                    + (group.getKey().isEmpty()
                        ? ": no fault found, but not finished; probably only waiting"
                        : ": only waiting, in " + group.getKey()))
        .collect(Collectors.joining("; "));
  }

  /** Such as {@code rank 2} or {@code ranks 0-3, 7}. */
  static String describe(Collection<Integer> ranks) {
    return describe("rank", ranks);
  }

  private static String describe(String noun, Collection<Integer> ranks) {
    TreeSet<Integer> sorted = new TreeSet<>(ranks);
    StringBuilder text = new StringBuilder(noun + (sorted.size() == 1 ? " " : "s "));
    for (int rank : sorted) {
      if (!sorted.contains(rank - 1)) {
        text.append(rank == sorted.first() ? "" : ", ").append(rank);
      } else if (!sorted.contains(rank + 1)) {
        text.append('-').append(rank);
      }
    }
    return text.toString();
  }
}
