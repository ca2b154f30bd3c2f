package org.initwatch.probe;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.CRC32C;
import org.initwatch.elf.ElfFile;
import org.initwatch.event.Frame;
import org.initwatch.event.Wait;
import org.initwatch.log.Journal;
import org.initwatch.model.Names;
import org.initwatch.model.Stacks;
import org.jspecify.annotations.Nullable;

/** Tells a running thread that is getting somewhere from one that only goes round. */
final class SpinSampler {
  private static final int SAMPLES = 60;
  private static final int REPEATED_STATE_LIMIT = 16;
  private static final int HASHED_BYTES_LIMIT = 32 << 20;
  private static final int STEP_LIMIT = 1000;
  private static final int PAGE = 4096;

  private final ProbedProcess process;
  private final Tracer tracer;
  private final Unwinder unwinder;

  /**
   * A loop that is going nowhere, as far as one look can tell.
   *
   * @param state SPINNING or POLLING; otherwise RUNNING
   * @param place equal for two looks at the same wait
   * @param memoryHash equal for two looks between which the loop changed nothing
   */
  record Spin(
      Wait.State state,
      List<Frame> frames,
      List<Object> place,
      boolean yields,
      Set<Tracer.Stop> registerStates,
      long memoryHash) {}

  private record Sample(Tracer.Stop stop, List<Frame> frames) {}

  SpinSampler(ProbedProcess process, Tracer tracer) {
    this.process = process;
    this.tracer = tracer;
    this.unwinder = new Unwinder(process);
  }

  /** Where a running thread is now. */
  List<Frame> stackOf(int tid) {
    Sample sample = sample(tid);
    return sample == null ? List.of() : sample.frames;
  }

  /** Stops sampling at the first sign of work, which for a busy thread is the second sample. */
  Spin look(int tid) {
    Sample first = sample(tid);
    if (first == null) {
      return working(List.of());
    }
    List<Object> place = placeOf(first.frames);
    Set<Tracer.Stop> states = new HashSet<>();
    Set<Long> pages = new TreeSet<>();
    Sample shown = first;
    boolean yields = false;
    for (int i = 0; i < SAMPLES; i++) {
      LockSupport.parkNanos(200_000);
      Sample sample = sample(tid);
      if (sample == null
          || place.isEmpty()
          || !placeOf(sample.frames).equals(place)
          || looksOutside(sample.stop)) {
        return working(first.frames);
      }
      boolean yielding =
          sample.stop.systemCall() == X86.SCHED_YIELD
              || X86.isAtPause(process.memory(), sample.stop.registers().get(Registers.PC));
      shown = yielding && !yields ? sample : shown;
      yields |= yielding;
      states.add(sample.stop);
      sample.stop.registers().forEach(value -> pages.add(value & -PAGE));
      if (!yields && states.size() > REPEATED_STATE_LIMIT) {
        return working(first.frames);
      }
    }

    boolean repeats = states.size() <= REPEATED_STATE_LIMIT;
    return new Spin(
        repeats ? Wait.State.SPINNING : Wait.State.POLLING,
        shown.frames,
        place,
        yields,
        states,
        repeats ? hashMemory(shown, pages, states) : 0);
  }

  /**
   * Follows a loop instruction by instruction, and says whether it looks at nothing but the
   * process's own memory. Samples cannot: they nearly all land just after its one system call.
   */
  boolean isClosedLoop(int tid) {
    Set<Tracer.Stop> seen = new HashSet<>();
    boolean[] closed = {false};
    tracer.stepWhile(
        tid,
        stop -> {
          boolean entersKernel =
              X86.isSystemCall(process.memory(), stop.registers().get(Registers.PC))
                  && stop.registers().get(0) != X86.SCHED_YIELD;
          if (entersKernel || looksOutside(stop)) {
            return false;
          }
          closed[0] = !seen.add(stop) || seen.size() == STEP_LIMIT;
          return !closed[0];
        });
    return closed[0];
  }

  private static Spin working(List<Frame> frames) {
    return new Spin(Wait.State.RUNNING, frames, List.of(), false, Set.of(), 0);
  }

  private @Nullable Sample sample(int tid) {
    return tracer.whileStopped(
        tid, stop -> new Sample(stop, unwinder.unwind(Registers.of(stop.registers()))));
  }

  // The looping library, and everything that called it.
  private static List<Object> placeOf(List<Frame> frames) {
    List<Stacks.Stay> stays = Stacks.stays(frames);
    if (stays.isEmpty()) {
      return List.of();
    }
    List<Object> place = new ArrayList<>(List.of(stays.get(0).module()));
    place.addAll(frames.subList(stays.get(0).outermost() + 1, frames.size()));
    return place;
  }

  // A clock, a system call or shared memory can end the loop with no thread's help.
  private boolean looksOutside(Tracer.Stop stop) {
    long pc = stop.registers().get(Registers.PC);
    Mappings.Mapping code = process.mappings().at(pc);
    return code == null
        || !code.path().startsWith("/") // The vDSO's clocks, or a JIT's code.
        || (stop.systemCall() >= 0 && stop.systemCall() != X86.SCHED_YIELD)
        || X86.followsClockRead(process.memory(), pc)
        || X86.isJumpToItself(process.memory(), pc)
        || stop.registers().stream().anyMatch(this::isSharedWithOthers);
  }

  private boolean isSharedWithOthers(long address) {
    Mappings.Mapping mapping = process.mappings().at(address);
    return mapping != null
        && mapping.isShared()
        && !Names.fileName(mapping.path()).startsWith(Journal.FILE_NAME);
  }

  // A count can live in memory alone: on the stack, behind a register, or in the library's data.
  private long hashMemory(Sample sample, Set<Long> pages, Set<Tracer.Stop> states) {
    CRC32C hash = new CRC32C();
    Memory memory = process.memory();
    Stacks.Stay stay = Stacks.stays(sample.frames).get(0);
    long lowest =
        states.stream()
            .mapToLong(stop -> stop.registers().get(Registers.STACK_POINTER))
            .max()
            .orElseThrow();
    long stackPage = lowest & -PAGE;
    hash.update(memory.bytes(lowest, 2 * PAGE));
    if (states.stream().allMatch(stop -> stop.registers().get(Registers.STACK_POINTER) == lowest)) {
      hash.update(
          memory.bytes(lowest - 128, 128)); // A leaf keeps its variables below the stack pointer.
    }
    for (long page : pages) {
      Mappings.Mapping mapping = process.mappings().at(page);
      if (mapping != null
          && mapping.isWritable()
          && !mapping.isShared()
          && Math.abs(page - stackPage) > PAGE) {
        hash.update(memory.bytes(page, PAGE));
      }
    }
    LoadedObject object = process.objectOf(stay.entry());
    for (ElfFile.Segment segment :
        object == null ? List.<ElfFile.Segment>of() : object.elf().segments()) {
      if (object != null && segment.isLoaded() && segment.writable()) {
        hash.update(
            memory.bytes(
                object.base() + segment.address(),
                (int) Math.min(Math.max(0, segment.memorySize()), HASHED_BYTES_LIMIT)));
      }
    }
    return hash.getValue();
  }
}
