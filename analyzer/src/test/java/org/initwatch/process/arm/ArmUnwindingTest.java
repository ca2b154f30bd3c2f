package org.initwatch.process.arm;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Frame;
import org.initwatch.process.FakeProcess;
import org.initwatch.process.Registers;
import org.initwatch.process.TinyLibrary;
import org.initwatch.process.Unwinder;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArmUnwindingTest {
  /** Labels mark the places that a thread can be at. GCC's frame records lie low, clang's high. */
  private static final String SOURCE =
      """
      #define BARE(name, body) __asm__(".text; .globl " #name "; .type " #name ", @function;" \\
          #name ": .L" #name ":" body "; .size " #name ", . - " #name);
      #define FUNCTION(name, body) BARE(name, ".cfi_startproc;" body "; .cfi_endproc")
      #define MARK(name) ".globl " #name ";" #name ":"
      #define LOW "hint 25; .cfi_negate_ra_state; stp x29, x30, [sp, -48]!; .cfi_def_cfa_offset 48;" \\
          ".cfi_offset 29, -48; .cfi_offset 30, -40; mov x29, sp;"
      #define HIGH "sub sp, sp, 64; stp x29, x30, [sp, 48]; add x29, sp, 48; .cfi_def_cfa 29, 16;" \\
          ".cfi_offset 29, -16; .cfi_offset 30, -8;"
      FUNCTION(leaf, "svc 0;" MARK(in_leaf) "ret")
      FUNCTION(low, LOW "bl leaf;" MARK(in_low) "bl leaf;" MARK(later_in_low) "udf 0")
      FUNCTION(high, HIGH "bl .Lleaf;" MARK(in_high) "udf 0")
      FUNCTION(jumper, "b .Llow")
      FUNCTION(unrelated, LOW "bl .Lunrelated;" MARK(in_unrelated) "udf 0")
      FUNCTION(first, ".cfi_undefined 30; bl .Llow;" MARK(after_low) "bl .Lhigh;" MARK(after_high)
          "bl .Ljumper;" MARK(after_jumper) "blr x1;" MARK(after_pointer) "udf 0")
      BARE(ending, "stp x29, x30, [sp, -16]!;" MARK(borrowed) "ldp x29, x30, [sp], 16; ret")
      BARE(trampoline, "nop;" MARK(sigreturn) "mov x8, 139; svc 0")
      """;

  private static final long SP = FakeProcess.STACK_TOP - 0x9000;
  private static final long SIGNATURE = 0x005a_0000_0000_0000L;
  private static TinyLibrary compiled;

  private final FakeProcess process = new FakeProcess();
  private LoadedObject library;

  @BeforeAll
  static void compile(@TempDir Path folder) throws Exception {
    compiled = TinyLibrary.compileForArm(folder, "libtiny.so", SOURCE);
  }

  @BeforeEach
  void load() throws IOException {
    process.architecture = Arm64.ARCHITECTURE;
    library = process.load(compiled);
  }

  @Test
  void aLeafReturnsByItsLinkRegisterAndASignatureIsTakenOff() {
    putReturn(SP + 8, "after_low");

    List<Frame> frames = unwind(withLink(at(SP, "in_leaf"), "in_low"));

    assertEquals("leaf low first", functions(frames));
    assertEquals("leaf", frames.get(1).callee());
    assertEquals(SP + 48, frames.get(2).stack());
  }

  @Test
  void withoutThatRegisterTheCallerIsTheFunctionThatItsOwnCallerCalled() {
    putReturn(SP + 8, "after_low");
    assertEquals("leaf low first", functions(unwind(at(SP, "in_leaf"))));
  }

  @Test
  void aTailCallOnTheWayIsFollowed() {
    putReturn(SP + 8, "after_jumper");
    assertEquals("leaf low first", functions(unwind(at(SP, "in_leaf"))));
  }

  @Test
  void returnAddressesOfEarlierCallsArePassedOver() {
    putReturn(SP + 8, "in_unrelated");
    putReturn(SP + 24, "after_low"); // It calls the leaf too, but keeps its record elsewhere.
    putReturn(SP + 56, "after_high");

    assertEquals("leaf high first", functions(unwind(at(SP, "in_leaf"))));
  }

  @Test
  void whatAHookLeftBelowTheStackGivesTheExactCall() {
    putReturn(SP - 40, "later_in_low");
    putReturn(SP + 8, "after_pointer");

    List<Frame> frames = unwind(at(SP, "in_leaf"));

    assertEquals("leaf low first", functions(frames));
    assertEquals(library.addressOf("later_in_low") - 1, library.base() + frames.get(1).offset());
  }

  @Test
  void aCallerThatWasReachedThroughAPointerIsLeftOutAndNotGuessed() {
    putReturn(SP + 8, "after_pointer");
    assertEquals("leaf first", functions(unwind(at(SP, "in_leaf"))));
  }

  @Test
  void withNothingThatFitsTheWalkEnds() {
    putReturn(SP + 24, "in_unrelated");
    assertEquals("leaf", functions(unwind(at(SP, "in_leaf"))));
  }

  @Test
  void aFramePointerThatProcLacksIsFound() {
    putReturn(SP + 8, "after_low");
    putReturn(SP + 56, "after_high");
    assertEquals("high first", functions(unwind(at(SP, "in_high"))));
  }

  @Test
  void afterCodeWithoutRulesTheStackPointerIsFoundFromTheFramePointer() {
    long generated = 0x7e00_0000_0000L;
    process.map(generated, "rwxp", "");
    process.putWord(SP, SP + 96); // The record is at the bottom of a frame of 96 bytes.
    putReturn(SP + 8, "in_low");
    putReturn(SP + 104, "after_low");

    List<Frame> frames =
        unwind(Arm64.ARCHITECTURE.newRegisters().at(SP, generated).withFramePointer(SP));

    assertEquals(" low first", functions(frames));
    assertEquals(SP + 144, frames.get(2).stack());
  }

  @Test
  void aSignalFrameIsKnownByItsCodeAndGivesAllRegisters() {
    long registers = SP + 48 + 312;
    long before = SP + 0x2000;
    putReturn(SP + 8, "sigreturn");
    process.putWord(registers + 8 * 30, library.addressOf("in_low"));
    process.putWord(registers + 8 * 31, before);
    process.putWord(registers + 8 * 32, library.addressOf("leaf"));
    putReturn(before + 8, "after_low");

    assertEquals(
        "unrelated " + Frame.SIGNAL_FRAME + " leaf low first",
        functions(unwind(at(SP, "in_unrelated"))));
  }

  @Test
  void theInstructionThatTheShimBorrowsIsNoFrame() {
    putReturn(SP + 8, "borrowed");
    putReturn(SP + 56, "after_low");
    assertEquals("low first", functions(unwind(at(SP, "in_low"))));
  }

  @Test
  void aCallThroughANullPointerIsToldByTheLinkRegister() {
    Registers wild = Arm64.ARCHITECTURE.newRegisters().at(SP, 0);
    assertEquals("first", functions(unwind(withLink(wild, "after_pointer"))));
    assertEquals("", functions(unwind(wild)));
  }

  @Test
  void aThreadInAStubOfTheLinkerKeepsItsCaller() {
    putReturn(SP + 8, "after_low");
    long stub = Calls.directTarget(process.memory(), library.addressOf("in_low"));
    Registers inStub = Arm64.ARCHITECTURE.newRegisters().at(SP, stub + 8);

    assertEquals(" low first", functions(unwind(withLink(inStub, "in_low"))));
  }

  @Test
  void aRunningThreadMayBeInTheLeavesOfAFunctionThatHasNoRecordBelowItsOwn() {
    putReturn(SP + 8, "after_low");
    assertEquals(
        List.of(library.addressOf("in_low"), library.addressOf("later_in_low")),
        callsWithoutTrace());

    process.putWord(SP - 64, SP);
    putReturn(SP - 56, "in_low");
    assertEquals(List.of(), callsWithoutTrace());
  }

  private List<Long> callsWithoutTrace() {
    return Arm64.ARCHITECTURE.callsWithoutTrace(process.probed(), SP - 512, 1024).boxed().toList();
  }

  private void putReturn(long slot, String label) {
    process.putWord(slot, library.addressOf(label) | SIGNATURE);
  }

  private Registers at(long stack, String label) {
    return Arm64.ARCHITECTURE.newRegisters().at(stack, library.addressOf(label));
  }

  private Registers withLink(Registers registers, String label) {
    return registers.withEach(
        each -> each == 30 ? OptionalLong.of(library.addressOf(label)) : OptionalLong.empty());
  }

  private List<Frame> unwind(Registers registers) {
    return new Unwinder(process.probed()).unwind(registers);
  }

  private static String functions(List<Frame> frames) {
    return frames.stream().map(Frame::function).collect(Collectors.joining(" "));
  }
}
