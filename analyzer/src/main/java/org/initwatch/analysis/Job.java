package org.initwatch.analysis;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.initwatch.analysis.stalls.Collective;
import org.initwatch.finding.Cause;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Verdict;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.runtime.Runtimes;

/** The ranks that were started together, whether they have one log or one each. */
public final class Job {
  private final Map<Integer, List<ProcessImage>> processesByRank = new TreeMap<>();
  private final Map<Integer, Peer> peersByRank = new HashMap<>();
  private final Set<Member> members = new HashSet<>();

  /**
   * Another rank, which did not finish.
   *
   * @param waitsIn the call in which it was seen waiting for other ranks, or empty
   * @param file with the line, where it made that call; empty if not known
   */
  public record Peer(int rank, String waitsIn, String file, int line) {}

  private record Member(String host, int pid, int rank) {}

  private Job() {}

  /** A folder may hold several jobs: in order of time, a rank that comes again begins the next. */
  static List<Job> in(List<Run> runs) {
    List<Job> jobs = new ArrayList<>();
    for (Run run :
        runs.stream()
            .filter(each -> each.hasRanks() && !each.hasExecutors())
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
   * for the others, and of the job's launcher. Where all wait, it marks the odd ones. Each finding
   * given is of one process.
   */
  static List<Finding> explained(List<Run> runs, List<Finding> findings) {
    List<Finding> kept = new ArrayList<>(findings);
    for (Job job : findings.isEmpty() ? List.<Job>of() : in(runs)) {
      List<Finding> own = findings.stream().filter(job::isStoppedBy).toList();
      if (!own.stream().allMatch(job::isFollower)) {
        kept.removeIf(each -> job.isStoppedBy(each) && job.isFollower(each));
      } else if (own.stream().anyMatch(each -> rankOf(each) >= 0)) {
        kept.removeIf(each -> job.isStoppedBy(each) && rankOf(each) < 0);
        Map<Integer, Cause> odd = job.oddRanks();
        kept.replaceAll(
            each ->
                job.isStoppedBy(each)
                        && odd.containsKey(rankOf(each))
                        && each.facts() instanceof Facts.Stall stall
                        && stall.cause().kind() != Cause.Kind.CYCLE
                    ? each.withFacts(stall.with(Objects.requireNonNull(odd.get(rankOf(each)))))
                    : each);
      }
    }
    return kept;
  }

  /** Of ranks that all wait: those that are leaving, or else those of the rarest call. */
  private Map<Integer, Cause> oddRanks() {
    Map<Peer, List<Integer>> byCall = new LinkedHashMap<>();
    int ended = -1;
    for (int rank : processesByRank.keySet()) {
      Peer peer = peerOf(rank);
      if (!peer.waitsIn.isEmpty()) {
        byCall
            .computeIfAbsent(
                new Peer(0, peer.waitsIn, peer.file, peer.line), unused -> new ArrayList<>())
            .add(rank);
      } else if (ended < 0 && hasFinished(rank)) {
        ended = rank;
      }
    }
    Peer call =
        byCall.keySet().stream()
            .min(
                Comparator.comparing((Peer each) -> !Runtimes.leavesJob(each.waitsIn))
                    .thenComparing(each -> Objects.requireNonNull(byCall.get(each)).size()))
            .orElse(null);
    if (call == null || (byCall.size() == 1 && ended < 0)) {
      return Map.of();
    }
    Cause cause =
        byCall.size() == 1
            ? Cause.of(Cause.Kind.RANK_ENDED, call.waitsIn, ended)
            : Cause.of(
                Runtimes.leavesJob(call.waitsIn) ? Cause.Kind.RANK_LEAVES : Cause.Kind.RANKS_DIFFER,
                call.waitsIn,
                0);
    return Objects.requireNonNull(byCall.get(call)).stream()
        .collect(Collectors.toMap(rank -> rank, rank -> cause));
  }

  private static int rankOf(Finding finding) {
    return finding.origins().get(0).rank();
  }

  /** The ranks that a deadlock, crash or stall leaves unfinished, in order. */
  public static List<Peer> peersOf(Finding finding, Analysis analysis) {
    Map<Integer, Peer> peers = new TreeMap<>();
    for (Job job : in(analysis.runs())) {
      if (job.isStoppedBy(finding)) {
        // A rank that only waits is listed even if it has a finding of its own.
        Set<Integer> faulty =
            job.faultyRanks(
                analysis.findings().stream().filter(each -> !job.isFollower(each)).toList());
        finding.origins().forEach(origin -> faulty.add(origin.rank()));
        job.processesByRank.keySet().stream()
            .filter(rank -> !faulty.contains(rank) && !job.hasFinished(rank))
            .forEach(rank -> peers.put(rank, job.peerOf(rank)));
      }
    }
    return List.copyOf(peers.values());
  }

  /** For each job, what became of each of its ranks, in order. */
  public static List<List<RankFate>> fatesIn(Analysis analysis) {
    return in(analysis.runs()).stream().map(job -> job.fates(analysis.findings())).toList();
  }

  private List<RankFate> fates(List<Finding> worstFirst) {
    Map<Integer, RankFate> fates = new TreeMap<>();
    for (Finding finding : worstFirst) {
      if (isStoppedBy(finding) && isAtFault(finding)) {
        RankFate.State state =
            finding.severity() == Verdict.CRASH ? RankFate.State.CRASHED : RankFate.State.HUNG;
        for (Finding.Origin origin : finding.origins()) {
          processesByRank.getOrDefault(origin.rank(), List.of()).stream()
              .filter(process -> has(origin) && process.pid() == origin.pid())
              .forEach(
                  process ->
                      fates.putIfAbsent(
                          origin.rank(), new RankFate(peerOf(origin.rank()), state, process)));
        }
      }
    }
    processesByRank.keySet().forEach(rank -> fates.computeIfAbsent(rank, this::blamelessFate));
    return List.copyOf(fates.values());
  }

  // Of ranks that all wait, the odd ones are at fault.
  private boolean isAtFault(Finding finding) {
    return !isFollower(finding)
        || (finding.facts() instanceof Facts.Stall stall
            && stall.cause().kind().isFault()
            && stall.cause().kind() != Cause.Kind.RANK_ENDED);
  }

  private RankFate blamelessFate(int rank) {
    List<ProcessImage> processes = Objects.requireNonNull(processesByRank.get(rank));
    return processes.stream()
        .filter(process -> Collective.awaitedBy(process).isPresent())
        .findFirst()
        .map(process -> new RankFate(peerOf(rank), RankFate.State.WAITING, process))
        .orElseGet(
            () ->
                new RankFate(
                    peerOf(rank),
                    hasFinished(rank) ? RankFate.State.FINISHED : RankFate.State.UNFINISHED,
                    processes.get(0)));
  }

  private Set<Integer> faultyRanks(Collection<Finding> findings) {
    return findings.stream()
        .filter(finding -> finding.severity() != Verdict.HAZARD)
        .flatMap(finding -> finding.origins().stream())
        .filter(this::has)
        .map(Finding.Origin::rank)
        .collect(Collectors.toCollection(HashSet::new));
  }

  private boolean isStoppedBy(Finding finding) {
    return finding.severity() != Verdict.HAZARD && finding.origins().stream().anyMatch(this::has);
  }

  private boolean has(Finding.Origin origin) {
    return members.contains(new Member(origin.host(), origin.pid(), origin.rank()));
  }

  private boolean isFollower(Finding finding) {
    return finding.severity() == Verdict.STALL
        && (rankOf(finding) < 0 || !peerOf(rankOf(finding)).waitsIn.isEmpty());
  }

  private Peer peerOf(int rank) {
    return peersByRank.computeIfAbsent(
        rank,
        unused ->
            processesByRank.getOrDefault(rank, List.of()).stream()
                .flatMap(process -> Collective.awaitedBy(process).stream())
                .map(call -> new Peer(rank, call.name(), call.file(), call.line()))
                .findFirst()
                .orElse(new Peer(rank, "", "", 0)));
  }

  private boolean hasFinished(int rank) {
    ProcessImage process = Objects.requireNonNull(processesByRank.get(rank)).get(0);
    Integer status = process.waitStatus();
    return process.snapshot() == null
        && (status == null ? process.isExiting() : (status & 0x7f) == 0);
  }
}
