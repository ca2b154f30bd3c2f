package org.initwatch.model;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.initwatch.event.Background;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Outcome;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.jspecify.annotations.Nullable;

/** One program in one process: from exec or fork to the next exec or the end. */
public final class ProcessImage {
  private final int pid;
  private final long startTime;
  private final Event.ProcessStart start;
  private final @Nullable ProcessImage forkedFrom;
  private final LockOrder lockOrder = new LockOrder();
  private @Nullable Forcing forcing;
  private final Map<Long, Frame> javaFrames = new HashMap<>(0);
  final NavigableMap<Long, Library> mapped = new TreeMap<>();
  final List<Library> libraries = new ArrayList<>(0);
  final List<Span> spans = new ArrayList<>(0);
  final List<RecordedWait> waits = new ArrayList<>(0);
  final List<Lookup> lookups = new ArrayList<>(0);
  final Map<Integer, ThreadHistory> threads = new LinkedHashMap<>(2);
  final Map<Long, ThreadHistory> threadsByHandle = new HashMap<>(2);
  final Map<LabelKey, String> labels = new HashMap<>(0);

  final List<Event.MissingLibrary> missingLibraries = new ArrayList<>(0);
  final List<Event.CrashedCall> crashedCalls = new ArrayList<>(0);
  Rank ownRank = Rank.NONE;
  Rank inheritedRank = Rank.NONE;
  boolean forkedAmongThreads;
  int forkingThread;
  boolean exiting;
  boolean timedOut;
  long lastTime;
  Event.@Nullable Snapshot snapshot;
  Event.@Nullable Survey survey;
  Event.@Nullable Core core;
  private @Nullable IdentityHashMap<ThreadSample, List<Span>> spansWhenSeen;
  final Deque<Event.ChildKilled> killedChildren = new ArrayDeque<>(0);
  @Nullable Integer waitStatus;
  @Nullable Entry fatalSignal;
  List<Frame> crashStack = List.of();

  /** A dlsym call. {@code result} is where the symbol was found. */
  public record Lookup(
      long time, int tid, Place caller, String name, Outcome outcome, Place result) {}

  record LabelKey(Resource.Kind kind, long id) {
    // Objects' locks are too many to name each. The upper half of such an id stands for its type.
    static LabelKey of(Resource resource, long id) {
      Resource.Kind kind = resource.kind();
      return new LabelKey(kind, kind == Resource.Kind.OBJECT_LOCK ? id >>> 32 << 32 : id);
    }
  }

  ProcessImage(
      int pid, long startTime, Event.ProcessStart start, @Nullable ProcessImage forkedFrom) {
    this.pid = pid;
    this.startTime = startTime;
    this.lastTime = startTime;
    this.start = start;
    this.forkedFrom = forkedFrom;
  }

  /** A process whose start was not recorded. */
  public static ProcessImage unrecorded(int pid, long time) {
    return new ProcessImage(pid, time, new Event.ProcessStart(0, 0, 0, 0, ""), null);
  }

  public int pid() {
    return pid;
  }

  public long startTime() {
    return startTime;
  }

  /** The time of its latest event. */
  public long lastTime() {
    return lastTime;
  }

  public Event.ProcessStart start() {
    return start;
  }

  /** The executable's file name. */
  public String program() {
    return Names.fileName(start.executable());
  }

  /** The image that this one is a copy of, or null after an exec. */
  public @Nullable ProcessImage forkedFrom() {
    return forkedFrom;
  }

  Rank rank() {
    return ownRank.or(inheritedRank);
  }

  /** Whether the fork that made it may have left other threads behind. */
  public boolean forkedAmongThreads() {
    return forkedAmongThreads;
  }

  /** The id that its main thread had in the parent, or zero after an exec. */
  public int forkingThread() {
    return forkingThread;
  }

  /** Null unless it is known from a core file. */
  public Event.@Nullable Core core() {
    return core;
  }

  /** Whether it was still running at the time limit. */
  public boolean timedOut() {
    return timedOut;
  }

  /** Whether a thread has called exit or returned from main. */
  public boolean isExiting() {
    return exiting;
  }

  /** The objects that this image loaded itself, in order, unloaded ones too. */
  public List<Library> libraries() {
    return Collections.unmodifiableList(libraries);
  }

  /** The objects in memory now, inherited ones too. */
  public Collection<Library> mapped() {
    return Collections.unmodifiableCollection(mapped.values());
  }

  /** Its activities, in the order they began. */
  public List<Span> spans() {
    return Collections.unmodifiableList(spans);
  }

  /** The waits that the shim recorded, in the order they began. A long run keeps the first. */
  public List<RecordedWait> waits() {
    return Collections.unmodifiableList(waits);
  }

  public List<Lookup> lookups() {
    return Collections.unmodifiableList(lookups);
  }

  public Collection<ThreadHistory> threads() {
    return Collections.unmodifiableCollection(threads.values());
  }

  /** The latest thread that had this id. */
  public @Nullable ThreadHistory thread(int tid) {
    return threads.get(tid);
  }

  public String threadName(int tid) {
    ThreadHistory thread = threads.get(tid);
    return thread == null || thread.name().isEmpty() ? "thread" : thread.name();
  }

  /** What a thread is in the middle of, outermost first. */
  public List<Span> openSpans(int tid) {
    ThreadHistory thread = threads.get(tid);
    return thread == null ? List.of() : thread.openSpans();
  }

  /** The same as it was then, for a thread of the latest snapshot or survey. */
  public List<Span> openSpans(ThreadSample thread) {
    List<Span> then = spansWhenSeen == null ? null : spansWhenSeen.get(thread);
    return then == null ? openSpans(thread.tid()) : then;
  }

  // A process that has only stalled may go on.
  void noteSpansOf(Event.Snapshot seen) {
    IdentityHashMap<ThreadSample, List<Span>> now = new IdentityHashMap<>(seen.threads().size());
    seen.threads().forEach(thread -> now.put(thread, List.copyOf(openSpans(thread.tid()))));
    spansWhenSeen = now;
    threads.values().forEach(ThreadHistory::noteSeen);
  }

  public LockOrder lockOrder() {
    return lockOrder;
  }

  public Forcing forcing() {
    forcing = forcing == null ? new Forcing() : forcing;
    return forcing;
  }

  List<Frame> framesAt(List<Long> sites) {
    List<Frame> frames = new ArrayList<>(sites.size());
    for (long site : sites) {
      JavaSite java = javaFrames.containsKey(site) ? null : place(site).java();
      Frame frame = java == null ? javaFrames.get(site) : java.frame();
      if (frame != null) {
        javaFrames.put(site, frame);
        frames.add(frame);
      }
    }
    return frames;
  }

  /** The name of a resource that has no address, or empty. */
  public String label(Resource resource, long id) {
    return labels.getOrDefault(LabelKey.of(resource, id), "");
  }

  /** Whether the shim is in it, and not just the Java agent. */
  public boolean hasShim() {
    return threads.values().stream().anyMatch(thread -> thread.stateAddress != 0);
  }

  /** The name that reports use for the object at a path. */
  public String nameOf(String path) {
    return mapped.values().stream()
        .filter(library -> library.path().equals(path))
        .map(Library::name)
        .findFirst()
        .orElseGet(() -> Names.stable(path, ""));
  }

  /** The latest snapshot. */
  public Event.@Nullable Snapshot snapshot() {
    return snapshot;
  }

  public List<Event.MissingLibrary> missingLibraries() {
    return Collections.unmodifiableList(missingLibraries);
  }

  /** As waitpid gave it; known only for processes that the launcher reaped. */
  public @Nullable Integer waitStatus() {
    return waitStatus;
  }

  /** The entry of its {@link Event.FatalSignal}. */
  public @Nullable Entry fatalSignal() {
    return fatalSignal;
  }

  public List<Frame> crashStack() {
    return crashStack;
  }

  /** The script's calls on the stack of its fatal signal, innermost first. */
  public List<Event.CrashedCall> crashedCalls() {
    return Collections.unmodifiableList(crashedCalls);
  }

  /** The latest. */
  public Event.@Nullable Survey survey() {
    return survey;
  }

  /** The last few, in order. */
  public List<Event.ChildKilled> killedChildren() {
    return List.copyOf(killedChildren);
  }

  /** That of its latest snapshot, or else of its survey. */
  public Background background() {
    return snapshot != null
        ? snapshot.background()
        : survey != null ? survey.snapshot().background() : Background.NONE;
  }

  /** The object now at an address. */
  public @Nullable Library libraryAt(long address) {
    Map.Entry<Long, Library> below = mapped.floorEntry(address);
    return below != null && address < below.getValue().loaded().end() ? below.getValue() : null;
  }

  /** The object that was at an address at that time, even if it has been unloaded since. */
  public @Nullable Library libraryAt(long address, long time) {
    Library now = libraryAt(address);
    return now != null && now.loadTime() <= time
        ? now
        : libraries.stream()
            .filter(
                each ->
                    each.loadTime() <= time
                        && each.loaded().start() <= address
                        && address < each.loaded().end())
            .reduce((earlier, later) -> later)
            .orElse(now);
  }

  public Place place(long address) {
    Library library = libraryAt(address);
    if (library != null) {
      return new Place(library, address - library.loaded().base());
    }
    String site = labels.isEmpty() ? null : labels.get(LabelKey.of(Resource.NONE, address));
    return new Place(null, address, site == null ? null : JavaSite.parse(site));
  }
}
