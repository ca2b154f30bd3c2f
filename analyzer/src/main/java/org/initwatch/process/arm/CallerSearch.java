package org.initwatch.process.arm;

import static org.initwatch.process.arm.Instructions.BYTES;
import static org.initwatch.process.arm.Instructions.wordAt;

import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.initwatch.binary.FrameRules;
import org.initwatch.binary.LoadedObject;
import org.initwatch.process.AddressSpace;
import org.initwatch.process.Memory;
import org.initwatch.process.Registers;
import org.jspecify.annotations.Nullable;

/**
 * Makes up for the frame pointer and the link register, which /proc does not give. A stack is full
 * of return addresses from earlier calls, so each guess is checked against the code.
 */
final class CallerSearch {
  private static final int SCAN_BYTES = 32 << 10;
  private static final int FUNCTION_BYTES_LIMIT = 64 << 10;
  private static final int SMALL_FUNCTION_BYTES = 4 << 10;
  private static final int RECORD_LIMIT = 24;
  private static final int TAIL_CALL_LIMIT = 3;
  private static final int REACHED_LIMIT = 32;

  /** The most that a hook takes of the stack before it jumps to the real function. */
  private static final int HOOK_FRAME_BYTES = 256;

  private final AddressSpace space;
  private final Memory memory;
  private final long stack;

  /** A word of the stack that follows a call instruction. */
  private record Saved(long slot, long returnAddress) {}

  CallerSearch(AddressSpace space, long stack) {
    this.space = space;
    this.memory = space.memory();
    this.stack = stack;
  }

  /** It lies just below a return address whose call can lead to the function. */
  OptionalLong framePointerOf(long function) {
    return savedAbove().stream()
        .filter(saved -> mayLeadTo(saved.returnAddress, function))
        .mapToLong(saved -> saved.slot - Long.BYTES)
        .findFirst();
  }

  /**
   * The caller of a function that keeps its return address in the link register. The stack pointer
   * is the caller's own.
   */
  @Nullable Registers callerOfLeaf(long leaf) {
    Registers unknown = space.architecture().newRegisters();
    List<Saved> above = savedAbove();
    // A hook that jumped to the leaf has left the very address below the stack pointer.
    for (Saved left : savedIn(stack - HOOK_FRAME_BYTES, HOOK_FRAME_BYTES).toList()) {
      if (leadsTo(left.returnAddress, leaf)
          && above.stream().anyMatch(saved -> isRecordOf(left.returnAddress, saved))) {
        return unknown.at(stack, left.returnAddress);
      }
    }
    // Otherwise the caller's own return address tells which function it is.
    for (Saved saved : above) {
      OptionalLong site =
          functionsReachedFrom(saved.returnAddress).stream()
              .flatMapToLong(
                  function -> Calls.returnAddressesIn(memory, function, sizeOf(function)))
              .filter(each -> leadsTo(each, leaf) && isRecordOf(each, saved))
              .findFirst();
      if (site.isPresent()) {
        return unknown.at(stack, site.getAsLong()).withFramePointer(saved.slot - Long.BYTES);
      }
    }
    // A caller that was reached through a pointer stays unknown. GCC puts its record lowest.
    return !above.isEmpty() && above.get(0).slot == stack + Long.BYTES
        ? space
            .architecture()
            .callerByFramePointer(space, unknown.at(stack, leaf).withFramePointer(stack))
        : null;
  }

  /**
   * The calls in each small function that has a record on the stack, live or left over, with no
   * record of a function that it called. A thread that is in one is in it or in a leaf.
   */
  LongStream callsOfInnermostFunctions(int bytes) {
    List<Saved> all = savedIn(stack + Long.BYTES, bytes - Long.BYTES).toList();
    return all.stream()
        .flatMap(
            saved ->
                functionsReachedFrom(saved.returnAddress).stream()
                    .filter(function -> isSmallAndInnermost(function, saved, all)))
        .distinct()
        .flatMapToLong(function -> Calls.returnAddressesIn(memory, function, sizeOf(function)));
  }

  private boolean isSmallAndInnermost(long function, Saved own, List<Saved> all) {
    int size = sizeOf(function);
    return size <= SMALL_FUNCTION_BYTES
        && all.stream()
            .filter(inner -> Long.compareUnsigned(inner.returnAddress - 1 - function, size) < 0)
            .noneMatch(
                inner ->
                    memory.tryWord(inner.slot - Long.BYTES).orElse(0L) == own.slot - Long.BYTES);
  }

  /** Whether a function that has made a call at a site would keep its return address there. */
  private boolean isRecordOf(long site, Saved saved) {
    LoadedObject object = space.objectAt(site);
    FrameRules rules = rulesAt(site - 1);
    if (object == null || rules == null) {
      return false;
    }
    FrameRules.Rule link = rules.register(rules.returnColumn());
    return link.kind() == FrameRules.Kind.AT_BASE
        && (rules.base().register() != Arm64.NUMBERING.stackPointer()
            || stack + rules.base().offset() + link.offset() == saved.slot)
        && mayLeadTo(saved.returnAddress, object.base() + rules.functionStart());
  }

  private boolean mayLeadTo(long returnAddress, long function) {
    return leadsTo(returnAddress, function)
        || Calls.isIndirectCall(wordAt(memory, returnAddress - BYTES));
  }

  // A hook may stand between a slot and the function that it is named after.
  private boolean leadsTo(long returnAddress, long function) {
    long slot = Calls.slot(memory, returnAddress);
    LoadedObject caller = slot == 0 ? null : space.objectAt(returnAddress);
    LoadedObject callee = space.objectAt(function);
    return (caller != null
            && callee != null
            && callee.addressOf(caller.elf().importAt(slot - caller.base())) == function)
        || functionsReachedFrom(returnAddress).contains(function);
  }

  /** The function that was called, and those that it may have jumped to in its turn. */
  private Set<Long> functionsReachedFrom(long returnAddress) {
    Set<Long> reached = new LinkedHashSet<>();
    long slot = Calls.slot(memory, returnAddress);
    long called =
        slot != 0 ? memory.tryWord(slot).orElse(0L) : Calls.directTarget(memory, returnAddress);
    addWithTailCalls(called, TAIL_CALL_LIMIT, reached);
    return reached;
  }

  private void addWithTailCalls(long target, int depth, Set<Long> reached) {
    long slot = Calls.slotOfStub(memory, target);
    long function = Arm64.codeAddress(space, slot == 0 ? target : memory.tryWord(slot).orElse(0L));
    if (space.isCode(function)
        && reached.size() < REACHED_LIMIT
        && reached.add(function)
        && depth > 0) {
      LongStream jumps = Calls.jumpsIn(memory, function, sizeOf(function));
      jumps.forEach(next -> addWithTailCalls(next, depth - 1, reached));
    }
  }

  private int sizeOf(long function) {
    LoadedObject object = space.objectAt(function);
    FrameRules rules = rulesAt(function);
    return object == null || rules == null
        ? 0
        : (int)
            Math.max(
                0, Math.min(FUNCTION_BYTES_LIMIT, object.base() + rules.functionEnd() - function));
  }

  private @Nullable FrameRules rulesAt(long address) {
    LoadedObject object = space.objectAt(address);
    return object == null ? null : FrameRules.at(object.elf(), address - object.base());
  }

  private List<Saved> savedAbove() {
    return savedIn(stack + Long.BYTES, SCAN_BYTES).limit(RECORD_LIMIT).toList();
  }

  private Stream<Saved> savedIn(long start, int bytes) {
    ByteBuffer words = memory.upTo(start, bytes);
    return IntStream.range(0, words.limit() / Long.BYTES)
        .map(index -> index * Long.BYTES)
        .mapToObj(at -> new Saved(start + at, Arm64.codeAddress(space, words.getLong(at))))
        .filter(saved -> saved.returnAddress % BYTES == 0 && space.isCode(saved.returnAddress))
        .filter(saved -> Calls.isCall(wordAt(memory, saved.returnAddress - BYTES)));
  }
}
