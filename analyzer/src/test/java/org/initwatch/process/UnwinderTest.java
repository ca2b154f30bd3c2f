package org.initwatch.process;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Frame;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnwinderTest {
  /** Labels mark the places that a thread can be at. */
  private static final String SOURCE =
      """
      #define FUNCTION(name, body) __asm__(".text; .globl " #name "; .type " #name ", @function;" \\
          #name ": .cfi_startproc;" body "; .cfi_endproc; .size " #name ", . - " #name);
      #define MARK(name) ".globl " #name ";" #name ":"
      FUNCTION(leaf, "nop; ret")
      FUNCTION(lean, "sub $24, %rsp; .cfi_def_cfa_offset 32; call leaf@PLT;" MARK(in_lean) "ud2")
      FUNCTION(framed, ".Lframed: push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp, -16;"
          "mov %rsp, %rbp; .cfi_def_cfa_register rbp; sub $64, %rsp;" MARK(in_framed) "ud2")
      FUNCTION(first, ".cfi_undefined rip; call .Lframed;" MARK(in_first) "ud2")
      """;

  private static final long SP = FakeProcess.STACK_TOP - 0x1008;
  private static TinyLibrary compiled;

  private final FakeProcess process = new FakeProcess();
  private LoadedObject library;

  @BeforeAll
  static void compile(@TempDir Path folder) throws Exception {
    compiled = TinyLibrary.compile(folder, "libtiny.so", SOURCE);
  }

  @BeforeEach
  void load() throws IOException {
    library = process.load(compiled);
  }

  @Test
  void framesAreFoundByTheirRulesAndACallerKnowsWhatItCalled() {
    process.putWord(SP, library.addressOf("in_lean"));
    process.putWord(SP + 32, library.addressOf("in_first"));

    List<Frame> frames = unwind(at(SP, library.addressOf("leaf")));

    assertEquals(List.of("leaf", "lean", "first"), functions(frames));
    assertEquals("leaf", frames.get(1).callee());
    assertEquals(SP + 40, frames.get(2).stack());
  }

  @Test
  void aFramePointerThatProcLacksIsFoundBelowAReturnAddressThatLeadsToTheFunction() {
    long stack = SP - 8;
    process.putWord(stack + 24, library.addressOf("in_lean")); // Left by an earlier call.
    process.putWord(stack + 72, library.addressOf("in_first"));

    assertEquals(
        List.of("framed", "first"), functions(unwind(at(stack, library.addressOf("in_framed")))));
  }

  @Test
  void codeWithoutAFileIsCrossedByItsFramePointer() {
    long generated = 0x7e00_0000_0000L;
    process.map(generated, "rwxp", "");
    process.putWord(SP + 24, library.addressOf("in_first"));

    assertEquals(
        List.of("", "first"), functions(unwind(at(SP, generated).withFramePointer(SP + 16))));
    assertEquals(List.of(""), functions(unwind(at(SP, generated))));
  }

  @Test
  void aCallThroughANullPointerIsToldByItsReturnAddress() {
    process.putWord(SP, library.addressOf("in_first"));
    assertEquals(List.of("first"), functions(unwind(at(SP, 0))));
  }

  @Test
  void aStackThatCannotBeReadEndsTheWalk() {
    assertEquals(List.of("leaf"), functions(unwind(at(0x1000, library.addressOf("leaf")))));
    assertEquals(List.of(), unwind(at(0x1000, 0)));
  }

  private Registers at(long stack, long pc) {
    return process.architecture().newRegisters().at(stack, pc);
  }

  private List<Frame> unwind(Registers registers) {
    return new Unwinder(process.probed()).unwind(registers);
  }

  private static List<String> functions(List<Frame> frames) {
    return frames.stream().map(Frame::function).toList();
  }
}
