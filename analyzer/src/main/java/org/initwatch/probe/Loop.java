package org.initwatch.probe;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.initwatch.event.Frame;
import org.initwatch.model.Names;
import org.initwatch.process.Architecture;
import org.initwatch.process.Mappings;
import org.initwatch.process.Memory;
import org.initwatch.process.SystemCall;
import org.initwatch.process.Tracer;
import org.initwatch.process.Unwinder;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.Stacks;
import org.initwatch.store.journal.Journal;
import org.jspecify.annotations.Nullable;

/**
 * What a thread was seen to do, an instruction at a time. Samples cannot show that: they nearly all
 * land just after a loop's one system call.
 */
final class Loop {
  private static final int STEP_LIMIT = 1000;
  private static final String CANNOT_STEP =
      "a thread that may be spinning changes memory with Arm's exclusive stores, which cannot be stepped through, so it is not called deadlocked. Use --stall-after, or build it with -moutline-atomics.";

  private final ProbedProcess process;
  private final Set<Tracer.Stop> states = new HashSet<>();
  private final Map<Long, Tracer.Stop> lastAt = new HashMap<>();
  private List<Frame> frames = List.of();
  private String library = "";
  private boolean isOpen;
  private boolean repeats;
  private boolean yields;
  private boolean swaps;
  private boolean onlyCounts;
  private boolean hasBrokenUpdate;

  private Loop(ProbedProcess process) {
    this.process = process;
  }

  /** Null if the thread could not be followed far enough to tell. */
  static @Nullable Loop trace(ProbedProcess process, int tid, BooleanSupplier isSafe) {
    Loop loop = new Loop(process);
    process.view().tracer().stepWhile(tid, isSafe, loop::follow);
    return loop.isDecided() ? loop : null;
  }

  private boolean isDecided() {
    return isOpen || repeats || states.size() == STEP_LIMIT;
  }

  private boolean follow(Tracer.Stop stop) {
    Memory memory = process.memory();
    Architecture architecture = process.architecture();
    Architecture.Instruction next = architecture.instructionAt(memory, stop.pc());
    boolean entersKernel = next == Architecture.Instruction.SYSTEM_CALL;
    boolean isYield =
        entersKernel
            ? architecture.callAboutToBeMade(stop.registers()) == SystemCall.Kind.YIELD
            : architecture.isAtPause(memory, stop.pc());
    if (states.isEmpty() || (isYield && !yields)) {
      frames = new Unwinder(process).unwind(stop.registers());
    } else if (!yields && !lastAt.containsKey(stop.pc())) {
      preferLoopsOwnFrame(stop);
    }
    yields |= isYield;
    swaps |= next == Architecture.Instruction.ATOMIC_UPDATE;
    isOpen =
        (entersKernel && !isYield)
            || next == Architecture.Instruction.UNSAFE_TO_STEP
            || isHeldUpBySteps(stop)
            || looksOutside(process, stop)
            || leavesLibrary(stop);
    Tracer.Stop roundBefore = lastAt.put(stop.pc(), stop);
    onlyCounts =
        roundBefore != null
            && roundBefore.vectorHash() == stop.vectorHash()
            && roundBefore.registers().differencesFrom(stop.registers()) == 1;
    repeats = !isOpen && !states.add(stop);
    return !isDecided();
  }

  // The first stop may fall inside a function that the loop calls, as Arm's do for an atomic swap.
  private void preferLoopsOwnFrame(Tracer.Stop stop) {
    if (process.architecture().followsCall(process, stop.pc())) {
      List<Frame> here = new Unwinder(process).unwind(stop.registers());
      if (here.size() < frames.size() && placeOf(here).equals(placeOf(frames))) {
        frames = here;
      }
    }
  }

  // The first stop may fall inside an update. Its retry is no loop of the program's.
  private boolean isHeldUpBySteps(Tracer.Stop stop) {
    if (!process.architecture().followsBrokenUpdate(process.memory(), stop.registers())) {
      return false;
    }
    if (hasBrokenUpdate) {
      process.noteLimit(CANNOT_STEP);
      return true;
    }
    hasBrokenUpdate = true;
    states.clear();
    return false;
  }

  private boolean leavesLibrary(Tracer.Stop stop) {
    Mappings.Mapping code = process.mappings().at(stop.pc());
    if (code == null || code.path().equals(library) || Runtimes.isSupportLibrary(code.path())) {
      return false;
    }
    boolean isSecond = !library.isEmpty();
    library = code.path();
    return isSecond;
  }

  /** Whether a clock, a system call or shared memory can end the loop with no thread's help. */
  static boolean looksOutside(ProbedProcess process, Tracer.Stop stop) {
    Mappings.Mapping code = process.mappings().at(stop.pc());
    return code == null
        || !code.path().startsWith("/") // The vDSO's clocks, or a JIT's code.
        || stop.isInCallOtherThanYield()
        || process.architecture().followsClockRead(process.memory(), stop.pc())
        || process.architecture().instructionAt(process.memory(), stop.pc())
            == Architecture.Instruction.JUMP_TO_ITSELF
        || stop.registers().values().anyMatch(value -> isSharedWithOthers(process, value));
  }

  private static boolean isSharedWithOthers(ProbedProcess process, long address) {
    Mappings.Mapping mapping = process.mappings().at(process.architecture().withoutTag(address));
    return mapping != null
        && mapping.isShared()
        && !Names.fileName(mapping.path()).startsWith(Journal.FILE_NAME);
  }

  /** The looping library, and everything that called it. Empty if there is no such library. */
  static List<Object> placeOf(List<Frame> frames) {
    List<Stacks.Segment> segments = Stacks.segments(frames);
    return segments.isEmpty()
        ? List.of()
        : List.of(
            segments.get(0).module(),
            frames.subList(segments.get(0).outermost() + 1, frames.size()));
  }

  /** Whether it looks at more than the process's own memory, or is no loop of one library. */
  boolean isOpen() {
    return isOpen;
  }

  /** Whether its registers came round to the same state. */
  boolean repeats() {
    return repeats;
  }

  /** Whether it ran {@code pause} or {@code sched_yield}. */
  boolean yields() {
    return yields;
  }

  /** Whether its last round changed one register alone, as a count of tries does. */
  boolean onlyCounts() {
    return onlyCounts;
  }

  /** Whether it made an atomic update, as a loop that wants a lock does. */
  boolean swaps() {
    return swaps;
  }

  Set<Tracer.Stop> states() {
    return states;
  }

  /** At its first yield, or else in the outermost function that it went through. */
  List<Frame> frames() {
    return frames;
  }
}
