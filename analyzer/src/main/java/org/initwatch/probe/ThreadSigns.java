package org.initwatch.probe;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.initwatch.binary.LoadedObject;
import org.initwatch.model.Names;
import org.initwatch.process.Mappings;
import org.initwatch.process.Registers;
import org.initwatch.process.ShimState;
import org.initwatch.process.Usage;
import org.initwatch.runtime.ProbedProcess;
import org.jspecify.annotations.Nullable;

/** Reads a running thread's counters and stack, which it cannot notice. */
final class ThreadSigns implements Stillness.Signs {
  private static final int CHUNK = 32 << 10;
  private static final int STACK_LIMIT = 1 << 20;
  private static final ByteBuffer UNTOUCHED = ByteBuffer.allocate(CHUNK);

  private final ProbedProcess process;
  private final int tid;
  private final long shimState;
  private @Nullable List<Range> stack;

  private record Range(long start, int length) {}

  ThreadSigns(ProbedProcess process, int tid, int ownId) {
    this.process = process;
    this.tid = tid;
    long address = process.shimStateAddress(ownId);
    // A stack that is gone had an earlier thread with this id.
    shimState = process.memory().tryWord(address).isPresent() ? address : 0;
  }

  @Override
  public long nanoTime() {
    return process.view().nanoTime();
  }

  @Override
  public void pause(long nanos) {
    process.view().pause(nanos);
  }

  @Override
  public Usage usage() {
    Usage usage = process.view().usage(tid);
    long random =
        shimState == 0 ? 0 : process.memory().word(shimState + ShimState.RANDOM_CALLS_OFFSET);
    return new Usage(
        usage.userTicks(), usage.systemTicks(), usage.transfers() + random, usage.sleeps());
  }

  @Override
  public long yieldCount() {
    return shimState == 0 ? -1 : process.memory().word(shimState + ShimState.YIELD_COUNT_OFFSET);
  }

  /** Where it last called {@code sched_yield}, as the shim noted it. */
  Registers yieldSite() {
    ByteBuffer site = process.memory().bytes(shimState + ShimState.YIELD_SITE_OFFSET, 24);
    return process
        .architecture()
        .newRegisters()
        .at(site.getLong(8), site.getLong(0))
        .withFramePointer(site.getLong(16));
  }

  /** The shim's own state, which changes with every yield; zero if there is none. */
  long shimState() {
    return shimState;
  }

  @Override
  public @Nullable Long stackHash() {
    CRC32C hash = new CRC32C();
    stack().forEach(range -> hash.update(process.memory().upTo(range.start, range.length)));
    return stack().isEmpty() ? null : hash.getValue();
  }

  /** A copy of the stack in use; null if it cannot be found. */
  @Nullable StackCopy copyStack() {
    Range range = stack().isEmpty() ? null : stack().get(stack().size() - 1);
    return range == null
        ? null
        : process
            .memory()
            .tryBytes(range.start, range.length)
            .map(words -> new StackCopy(range.start, words))
            .orElse(null);
  }

  @Override
  public boolean stackShowsYield() {
    for (Range range : stack()) {
      ByteBuffer words = process.memory().upTo(range.start, range.length);
      for (int at = 0; at + 8 <= words.limit(); at += 8) {
        long word = process.architecture().withoutSignature(process, words.getLong(at));
        if (process.isCode(word) && followsYield(word)) {
          return true;
        }
      }
      if (process
          .architecture()
          .callsWithoutTrace(process, range.start, range.length)
          .anyMatch(this::followsYield)) {
        return true;
      }
    }
    return false;
  }

  private boolean followsYield(long returnAddress) {
    return YieldCalls.slotsBefore(process, returnAddress).stream()
        .anyMatch(slot -> !isCounted(slot));
  }

  // A library that was loaded with RTLD_DEEPBIND, or into another namespace, calls glibc directly.
  private boolean isCounted(long slot) {
    LoadedObject target = process.memory().tryWord(slot).map(process::objectAt).orElse(null);
    return shimState != 0 && target != null && Names.isShim(target.path());
  }

  // A thread's stack ends below its thread-local storage and its control block. The first
  // thread has the kernel's stack instead, unless another thread forked it.
  private List<Range> stack() {
    if (stack == null) {
      stack = new ArrayList<>();
      boolean isFirst = tid == process.view().pid();
      for (Mappings.Mapping mapping :
          isFirst ? process.mappings().all() : List.<Mappings.Mapping>of()) {
        if (mapping.path().equals("[stack]")) {
          stack.add(usedBelow(mapping.end(), mapping.start()));
        }
      }
      long top =
          isFirst && !process.view().isForkWithoutExec()
              ? 0
              : shimState != 0 ? shimState : process.view().controlBlockOf(tid);
      Mappings.Mapping mapping = process.mappings().at(top);
      if (mapping != null) {
        stack.add(usedBelow(top & -8, mapping.start()));
      }
    }
    return stack;
  }

  private Range usedBelow(long top, long floor) {
    long start = top;
    for (boolean isUsed = true; isUsed && start > floor && top - start < STACK_LIMIT; ) {
      start = Math.max(floor, start - CHUNK);
      isUsed = process.memory().tryBytes(start, CHUNK).filter(UNTOUCHED::equals).isEmpty();
    }
    return new Range(start, (int) (top - start));
  }
}
