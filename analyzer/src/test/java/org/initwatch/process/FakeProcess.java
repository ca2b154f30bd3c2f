package org.initwatch.process;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import org.initwatch.binary.ElfFile;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.model.RunBuilder;
import org.initwatch.process.x86.X86;
import org.initwatch.runtime.ElfFiles;
import org.initwatch.runtime.ProbedProcess;

/** A process made up by a test. Its clock moves only when it is told to. */
public final class FakeProcess implements ProcessView, ProcessView.Contents, KernelTimers, Tracer {
  public static final int PID = 100;

  /** The first thread's stack ends here. */
  public static final long STACK_TOP = 0x7ffc_0000_0000L;

  public static final long HEAP = 0x5600_0000_0000L;

  private static final int REGION_BYTES = 1 << 16;

  public final Map<Integer, SystemCall> calls = new HashMap<>();
  public final List<Integer> threads = new ArrayList<>(List.of(PID));
  public Usage usage = new Usage(0, 0, 0, 0);
  public final Map<Integer, Work> work = new HashMap<>();
  public final Map<Integer, Long> runMarks = new HashMap<>();
  public GpuLoad gpuLoad = GpuLoad.NONE;
  public Architecture architecture = X86.ARCHITECTURE;
  public boolean isDenied;
  public boolean isForReport;

  /** The states that a stopped thread goes through, round and round. */
  public List<Registers> loop = List.of();

  public int stops;

  /** What the program does between two reads of its memory. */
  public Runnable betweenReads = () -> {};

  private final NavigableMap<Long, ByteBuffer> regions = new TreeMap<>();
  private final StringBuilder maps = new StringBuilder();
  private final RunBuilder log = new RunBuilder();
  private long nextBase = 0x7f00_0000_0000L;
  private long time = 1_000_000_000_000L;

  public FakeProcess() {
    map(HEAP, "rw-p", "[heap]");
    map(STACK_TOP - REGION_BYTES, "rw-p", "[stack]");
  }

  /** Maps 64 KiB of zeros. */
  public ByteBuffer map(long start, String permissions, String path) {
    maps.append(
        "%x-%x %s 0 00:00 0 %s%n".formatted(start, start + REGION_BYTES, permissions, path));
    regions.put(start, ByteBuffer.allocate(REGION_BYTES).order(ByteOrder.LITTLE_ENDIAN));
    return regions.get(start);
  }

  /** Maps a library as the loader would, but for its relocations. */
  public LoadedObject load(TinyLibrary library) throws IOException {
    long base = nextBase += 1 << 20;
    ByteBuffer image = map(base, "rwxp", library.file().toString());
    byte[] file = Files.readAllBytes(library.file());
    for (ElfFile.Segment segment : library.elf().segments()) {
      if (segment.isLoaded()) {
        image.put((int) segment.address(), file, (int) segment.offset(), (int) segment.fileSize());
      }
    }
    return new LoadedObject(library.file().toString(), base, library.elf(), library.file());
  }

  /** As at the process's end, when its mappings have been read already. */
  public void loseMemory() {
    regions.clear();
  }

  public void putWord(long address, long value) {
    regions.floorEntry(address).getValue().putLong(offsetOf(address), value);
  }

  public void putInt(long address, int value) {
    regions.floorEntry(address).getValue().putInt(offsetOf(address), value);
  }

  private int offsetOf(long address) {
    return (int) (address - regions.floorKey(address));
  }

  /** Adds to what the shim is to have recorded. */
  public void record(int tid, Event event) {
    log.accept(new Entry(++time, PID, tid, event));
  }

  public ProbedProcess probed() {
    return new ProbedProcess(this, this, log.run().image(PID), new ElfFiles(), isForReport);
  }

  @Override
  public int pid() {
    return PID;
  }

  @Override
  public Architecture architecture() {
    return architecture;
  }

  @Override
  public List<Integer> threads() {
    return threads;
  }

  @Override
  public ThreadStatus status(int tid) {
    return new ThreadStatus("fake", calls.containsKey(tid) ? 'S' : 'R', PID, tid, 0, 0, 0, 0, 0);
  }

  @Override
  public SystemCall systemCall(int tid) {
    return isDenied ? null : calls.get(tid);
  }

  @Override
  public Usage usage(int tid) {
    return usage;
  }

  @Override
  public Work work(int tid) {
    return work.getOrDefault(tid, Work.NONE);
  }

  @Override
  public long runMark(int tid) {
    return runMarks.getOrDefault(tid, 0L);
  }

  @Override
  public Work work() {
    return work.values().stream().reduce(Work.NONE, (sum, each) -> sum.less(Work.NONE.less(each)));
  }

  @Override
  public Surroundings surroundings() {
    return new Surroundings() {
      @Override
      public GpuLoad gpuLoad() {
        return gpuLoad;
      }
    };
  }

  @Override
  public void followCalls(
      int tid, BooleanSupplier isSafe, boolean isDoomed, long nanos, Predicate<MadeCall> goOn) {
    stop(isSafe);
  }

  @Override
  public long userNanos() {
    return 0;
  }

  @Override
  public long controlBlockOf(int tid) {
    return 0;
  }

  @Override
  public boolean hasChildren() {
    return false;
  }

  @Override
  public boolean isForkWithoutExec() {
    return false;
  }

  @Override
  public KernelTimers timers() {
    return this;
  }

  @Override
  public boolean areListed() {
    return true;
  }

  @Override
  public List<Listed> listed() {
    return List.of();
  }

  @Override
  public boolean mayHaveAlarm() {
    return false;
  }

  @Override
  public Contents open(int tid) {
    return isDenied ? null : this;
  }

  @Override
  public boolean isLeaving(int tid) {
    return false;
  }

  @Override
  public long nanoTime() {
    return time += 1000;
  }

  @Override
  public void pause(long nanos) {
    time += nanos;
  }

  @Override
  public String executable() {
    return "/opt/app";
  }

  @Override
  public Memory memory() {
    betweenReads.run();
    return (address, into) -> {
      Map.Entry<Long, ByteBuffer> region = regions.floorEntry(address);
      long left = region == null ? 0 : region.getKey() + REGION_BYTES - address;
      int count = (int) Math.max(0, Math.min(left, into.length));
      if (count > 0) {
        region.getValue().get(offsetOf(address), into, 0, count);
      }
      return count;
    };
  }

  @Override
  public Mappings mappings() {
    return new Mappings(maps.toString());
  }

  @Override
  public List<Path> filesOf(Mappings.Mapping mapping) {
    return List.of(Path.of(mapping.path()));
  }

  @Override
  public void close() {}

  @Override
  public Tracer tracer() {
    return this;
  }

  @Override
  public <T> T whileStopped(int tid, BooleanSupplier isSafe, Function<Stop, T> inspect) {
    return stop(isSafe) ? inspect.apply(stopAt(0)) : null;
  }

  @Override
  public <T> T forTheLastTime(int tid, Function<Stop, T> inspect) {
    return whileStopped(tid, () -> true, inspect);
  }

  @Override
  public void stepWhile(int tid, BooleanSupplier isSafe, Predicate<Stop> goOn) {
    boolean goesOn = stop(isSafe);
    for (int step = 0; goesOn; step++) {
      goesOn = goOn.test(stopAt(step));
    }
  }

  private boolean stop(BooleanSupplier isSafe) {
    boolean isStopped = !loop.isEmpty() && isSafe.getAsBoolean();
    stops += isStopped ? 1 : 0;
    return isStopped;
  }

  private Stop stopAt(int step) {
    return new Stop(loop.get(step % loop.size()), SystemCall.Kind.NONE, 0);
  }
}
