package org.initwatch.model;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.jspecify.annotations.Nullable;

/** The model of one log: a command and its descendants. {@link RunBuilder} fills it. */
public final class Run {
  private static final int GAP_LIMIT = 50;
  private static final int UNWATCHED_LIMIT = 10_000;

  final List<ProcessImage> images = new ArrayList<>();
  final Map<Integer, ProcessImage> current = new HashMap<>();
  final Set<Event.Gap> gaps = new LinkedHashSet<>();
  final Set<Event.Gap> gapsOfChildren = new HashSet<>();
  final Map<Integer, Event.Gap> unwatched = new LinkedHashMap<>();
  final Map<SymbolKey, Event.Symbol> symbols = new HashMap<>();
  final Map<StackKey, List<Frame>> stacks = new HashMap<>();
  final List<Event.Trial> trials = new ArrayList<>(0);
  Event.RunStart start = new Event.RunStart(0, "", "", "", List.of(), List.of());
  Event.Platform platform = Event.Platform.UNKNOWN;
  Rank launcherRank = Rank.NONE;
  int rankSource = Rank.NONE.source();
  @Nullable ProcessImage command;
  long startTime;
  long lastTime;
  long eventCount;
  Event.@Nullable Timeout timeout;

  record SymbolKey(String path, long offset) {}

  record StackKey(int tid, long time) {}

  Run() {}

  public Event.RunStart start() {
    return start;
  }

  public Event.Platform platform() {
    return platform;
  }

  /** The time of the first event. */
  public long startTime() {
    return startTime;
  }

  public long lastTime() {
    return lastTime;
  }

  public long eventCount() {
    return eventCount;
  }

  /** In the order they began. */
  public List<ProcessImage> images() {
    return Collections.unmodifiableList(images);
  }

  /** The latest image of a process. */
  public @Nullable ProcessImage image(int pid) {
    return current.get(pid);
  }

  /**
   * A process's rank in its job, or -1. Only the innermost launcher's count: under {@code srun
   * torchrun}, torchrun itself has a Slurm rank, and is none of the ranks that it starts.
   */
  public int rankOf(ProcessImage image) {
    Rank rank = image.rank().or(launcherRank);
    return rank.source() == rankSource ? rank.number() : -1;
  }

  /** The rank that initwatch itself, or else its command, was started as; or -1. */
  public int launcherRank() {
    return (command == null ? launcherRank : launcherRank.or(command.rank())).number();
  }

  /** The pid of the first process, or 0. */
  public int commandPid() {
    return command == null ? 0 : command.pid();
  }

  /** Whether its ranks are Spark's executors, which do not wait for each other. */
  public boolean hasExecutors() {
    return Rank.isOfExecutors(rankSource);
  }

  /** Whether any of its processes is a rank of a job. */
  public boolean hasRanks() {
    return rankSource != Rank.NONE.source();
  }

  public Collection<Event.Gap> gaps() {
    return Collections.unmodifiableSet(gaps);
  }

  void noteUnwatched(int pid, Event.Gap gap) {
    if (!gaps.contains(gap)) {
      return;
    }
    gapsOfChildren.add(gap);
    unwatched.put(pid, gap);
    if (unwatched.size() > UNWATCHED_LIMIT) {
      unwatched.remove(unwatched.keySet().iterator().next());
    }
  }

  /** Whether a gap says only that some process ran a program that could not take the shim. */
  public boolean isOfUnwatchedProgram(Event.Gap gap) {
    return gapsOfChildren.contains(gap);
  }

  /** That gap for the last program of a process, or null. */
  public Event.@Nullable Gap whyUnwatched(int pid) {
    return unwatched.get(pid);
  }

  /** Whether a gap is new and has room. Rules depend on the kinds, so none is crowded out. */
  public boolean wouldKeep(Event.Gap gap) {
    return !gaps.contains(gap)
        && (gaps.size() < GAP_LIMIT || gaps.stream().noneMatch(each -> each.loss() == gap.loss()));
  }

  public Event.@Nullable Timeout timeout() {
    return timeout;
  }

  /** What {@code prove} made of its runs, which are other logs. */
  public List<Event.Trial> trials() {
    return Collections.unmodifiableList(trials);
  }

  /** Whether {@code prove} held one of its threads back. */
  public boolean wasForced() {
    return images.stream().anyMatch(image -> image.forcing().partiesInPosition() > 0);
  }

  /** The native frames of a stack; null if the log lacks them. */
  public @Nullable List<Frame> unwound(Callers callers) {
    return stacks.get(new StackKey(callers.tid(), callers.time()));
  }

  /** Null if the log lacks it. */
  public Event.@Nullable Symbol symbol(Place place) {
    JavaSite java = place.java();
    if (java != null) {
      return new Event.Symbol(java.className(), 0, java.method(), java.file(), java.line());
    }
    Library library = place.library();
    return library == null ? null : symbols.get(new SymbolKey(library.path(), place.offset()));
  }
}
