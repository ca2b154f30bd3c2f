package org.initwatch.analysis;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Verdict;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;

/** The ranks that were started together, whether they have one log or one each. */
public final class Job {
  private final Map<Integer, List<ProcessImage>> processesByRank = new TreeMap<>();
  private final Set<Member> members = new HashSet<>();

  /**
   * A rank that has no fault of its own and did not finish.
   *
   * @param waitsIn the call in which it was seen waiting for other ranks, or empty
   */
  public record Peer(int rank, String waitsIn) {}

  private record Member(String host, int pid, int rank) {}

  private Job() {}

  /** A folder may hold several jobs: in order of time, a rank that comes again begins the next. */
  static List<Job> in(List<Run> runs) {
    List<Job> jobs = new ArrayList<>();
    for (Run run :
        runs.stream()
            .filter(Run::hasRanks)
            .sorted(Comparator.comparingLong(each -> each.start().epochMillis()))
            .toList()) {
      Set<Integer> ranks = run.images().stream().map(run::rankOf).collect(Collectors.toSet());
      if (jobs.isEmpty()
          || !Collections.disjoint(jobs.get(jobs.size() - 1).processesByRank.keySet(), ranks)) {
        jobs.add(new Job());
      }
      jobs.get(jobs.size() - 1).add(run);
    }
    return jobs;
  }

  private void add(Run run) {
    for (ProcessImage process : run.images()) {
      int rank = run.rankOf(process);
      members.add(new Member(run.start().host(), process.pid(), rank));
      if (rank >= 0 && process.equals(run.image(process.pid()))) {
        processesByRank.computeIfAbsent(rank, unused -> new ArrayList<>()).add(process);
      }
    }
  }

  /**
   * Leaves out the stalls that only follow from a fault in another rank: those of ranks that wait
   * for the others, and of the job's launcher. Each finding given is of one process.
   */
  static List<Finding> withoutFollowers(List<Run> runs, List<Finding> findings) {
    List<Finding> kept = new ArrayList<>(findings);
    for (Job job : findings.isEmpty() ? List.<Job>of() : in(runs)) {
      if (findings.stream().anyMatch(each -> job.isStoppedBy(each) && !job.isFollower(each))) {
        kept.removeIf(each -> job.isStoppedBy(each) && job.isFollower(each));
      }
    }
    return kept;
  }

  /** The ranks that a deadlock, crash or stall leaves unfinished, in order. */
  public static List<Peer> peersOf(Finding finding, Analysis analysis) {
    Map<Integer, Peer> peers = new TreeMap<>();
    for (Job job : in(analysis.runs())) {
      if (job.isStoppedBy(finding)) {
        Set<Integer> faulty = job.faultyRanks(analysis.findings());
        job.processesByRank.forEach(
            (rank, processes) -> {
              if (!faulty.contains(rank) && !hasFinished(processes.get(0))) {
                peers.put(rank, new Peer(rank, job.waitOf(rank)));
              }
            });
      }
    }
    return List.copyOf(peers.values());
  }

  private Set<Integer> faultyRanks(Collection<Finding> findings) {
    return findings.stream()
        .filter(finding -> finding.severity() != Verdict.HAZARD)
        .flatMap(finding -> finding.origins().stream())
        .filter(this::has)
        .map(Finding.Origin::rank)
        .collect(Collectors.toSet());
  }

  private boolean isStoppedBy(Finding finding) {
    return finding.severity() != Verdict.HAZARD && finding.origins().stream().anyMatch(this::has);
  }

  private boolean has(Finding.Origin origin) {
    return members.contains(new Member(origin.host(), origin.pid(), origin.rank()));
  }

  private boolean isFollower(Finding finding) {
    int rank = finding.origins().get(0).rank();
    return finding.severity() == Verdict.STALL && (rank < 0 || !waitOf(rank).isEmpty());
  }

  private String waitOf(int rank) {
    return processesByRank.getOrDefault(rank, List.of()).stream()
        .flatMap(process -> Collectives.awaitedBy(process).stream())
        .findFirst()
        .orElse("");
  }

  private static boolean hasFinished(ProcessImage process) {
    Integer status = process.waitStatus();
    return process.snapshot() == null
        && (status == null ? process.isExiting() : (status & 0x7f) == 0);
  }
}
