package org.initwatch.process.arm;

import static org.initwatch.process.arm.Arm64.ARCHITECTURE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.initwatch.binary.LoadedObject;
import org.initwatch.process.Architecture.Instruction;
import org.initwatch.process.FakeProcess;
import org.initwatch.process.Memory;
import org.initwatch.process.Registers;
import org.initwatch.process.SystemCall;
import org.initwatch.process.TinyLibrary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The instructions are made by the real assembler and linker. */
class Arm64Test {
  private final FakeProcess process = new FakeProcess();
  private final Memory memory = process.memory();
  @TempDir Path folder;
  private LoadedObject library;

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SYSTEM_CALL    | svc 0
          UNSAFE_TO_STEP | brk 1000; hlt 0; udf 0
          JUMP_TO_ITSELF | b .
          ATOMIC_UPDATE  | ldaxr w0, [x1]; stlxr w2, x0, [x1]; ldxrb w0, [x1]; ldxp x0, x1, [x2]
          ATOMIC_UPDATE  | casa w0, w1, [x2]; casp x0, x1, x2, x3, [x4]; swpal x0, x1, [x2]; stadd w0, [x1]
          OTHER          | ldar w0, [x1]; ldapr w0, [x1]; stlr w0, [x1]; ldr x0, [x1, x2]; b .-4; ret; hint 25
          """)
  void instructionsAreToldApart(Instruction kind, String code) throws Exception {
    for (long address : assemble(code)) {
      assertEquals(kind, ARCHITECTURE.instructionAt(memory, address));
    }
  }

  @Test
  void whatCannotBeReadIsNotStepped() {
    assertEquals(Instruction.UNSAFE_TO_STEP, ARCHITECTURE.instructionAt(memory, 0x1000));
  }

  @Test
  void hintsAndClocksAreKnown() throws Exception {
    long[] code =
        assemble(
            "yield; nop; wfe; nop; isb; nop; mrs x3, cntvct_el0; mrs x3, cntvctss_el0; mrs x3, tpidr_el0; nop");

    assertEquals(
        List.of(true, true, true, true, true, true, false, false, false, false),
        LongStream.of(code).mapToObj(at -> ARCHITECTURE.isAtPause(memory, at)).toList());
    assertEquals(
        List.of(code[7], code[8]),
        LongStream.of(code)
            .filter(at -> ARCHITECTURE.followsClockRead(memory, at))
            .boxed()
            .toList());
  }

  @ParameterizedTest(name = "{0} {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          bl wanted | -Wl,-z,lazy | wanted
          bl wanted | -Wl,-z,force-bti,-z,pac-plt | wanted
          adrp x2, :got:wanted; mov x0, 1; ldr x2, [x2, :got_lo12:wanted]; blr x2 | -Wl,-z,now | wanted
          adrp x2, :got:wanted; ldr x2, [x2, :got_lo12:wanted]; ldr x2, [x2]; blr x2 | -Wl,-z,now | ''
          adrp x2, :got:wanted; ldr x2, [x2, :got_lo12:wanted]; mov x2, x3; blr x2 | -Wl,-z,now | ''
          b wanted | -Wl,-z,now | ''
          """)
  void aCallNamesItsImport(String code, String option, String name) throws Exception {
    long[] instructions = assemble(code, option);
    long slot = ARCHITECTURE.calledSlot(memory, instructions[instructions.length - 1] + 4);

    assertEquals(name, slot == 0 ? "" : library.elf().importAt(slot - library.base()));
  }

  @Test
  void aWrapperLeadsOnAndANumberIsSeenBeingPassed() throws Exception {
    long afterCall = assemble("mov x0, 124; bl 1f; nop; 1: b syscall")[2];

    assertEquals(
        List.of("syscall"),
        ARCHITECTURE.reachedSlots(memory, afterCall).stream()
            .map(slot -> library.elf().importAt(slot - library.base()))
            .toList());
    assertTrue(ARCHITECTURE.passesNumber(memory, afterCall, 124));
    assertFalse(ARCHITECTURE.passesNumber(memory, afterCall, 98));
  }

  @Test
  void aStoppedThreadsCallIsFoundBeforeAndAfterItsInstruction() throws Exception {
    Registers registers =
        ARCHITECTURE.newRegisters().withAll(List.of(0L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 98L));

    assertEquals(
        List.of(-1L, 98L, 98L, -1L),
        LongStream.of(assemble("nop; svc 0; nop; nop"))
            .mapToObj(pc -> Arm64.callAround(memory, registers.at(0, pc)))
            .toList());
  }

  @ParameterizedTest(name = "{0} descriptors, limit at {1}")
  @CsvSource({"0, 0, PAUSE, pause", "1, 0, OTHER, ppoll", "0, 4096, OTHER, ppoll"})
  void onlyAPollOfNothingForEverIsAPause(
      long count, long limit, SystemCall.Kind kind, String name) {
    SystemCall call = SystemCall.of(ARCHITECTURE, 73, List.of(0L, count, limit, 0L, 0L, 0L), 0, 0);

    assertEquals(kind, call.kind());
    assertEquals(name, ARCHITECTURE.nameOf(call));
  }

  @Test
  void theNumbersOfCallsAreTheKernels() throws Exception {
    Map<String, String> kernelNames =
        Map.of(
            "pread", "pread64",
            "pwrite", "pwrite64",
            "pselect", "pselect6",
            "fstatat", "newfstatat",
            "sigsuspend", "rt_sigsuspend",
            "sigtimedwait", "rt_sigtimedwait");
    String checks =
        LongStream.range(0, 500)
            .filter(number -> ARCHITECTURE.nameOfCall(number) != null)
            .mapToObj(
                number -> {
                  String name = ARCHITECTURE.nameOfCall(number);
                  return "_Static_assert(__NR_%s == %d, \"\");"
                      .formatted(kernelNames.getOrDefault(name, name), number);
                })
            .collect(Collectors.joining("\n"));

    assertTrue(checks.contains("__NR_futex == 98"));
    assertTrue(
        Files.exists(
            TinyLibrary.compileForArm(folder, "libcalls.so", "#include <asm/unistd.h>\n" + checks)
                .file()));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          the value just loaded     | ldaxr w0, [x1]; stxr w2, w3, [x1]   | true
          the same in its low byte  | ldaxrb w0, [x1]; stxrb w2, w5, [x1] | true
          another value             | ldaxr w0, [x1]; stxr w2, w5, [x1]   | false
          another address           | ldaxr w0, [x1]; stxr w2, w3, [x4]   | false
          another size              | ldaxrb w0, [x1]; stxr w2, w3, [x1]  | false
          a pair                    | ldxp x0, x3, [x1]; stxp w2, x0, x3, [x1] | false
          a load that was not seen  | nop; stxr w2, w3, [x1]              | false
          """)
  void onlyAnExclusiveStoreThatChangesNothingIsLeftOut(String what, String code, boolean isLeftOut)
      throws Exception {
    long[] pair = assemble(code);
    Registers registers =
        ARCHITECTURE.newRegisters().withAll(List.of(1L, 0x1000L, 7L, 1L, 0x2000L, 0x101L));
    ExclusivePairs pairs = new ExclusivePairs();

    assertNull(pairs.insteadOfStep(memory, registers.at(0, pair[0])));
    assertEquals(
        isLeftOut ? registers.withAll(List.of(1L, 0x1000L, 0L)).at(0, pair[1] + 4) : null,
        pairs.insteadOfStep(memory, registers.at(0, pair[1])),
        what);
  }

  @Test
  void anIncrementInTheLoadedRegisterIsNeverLeftOut() throws Exception {
    long[] code = assemble("ldxr w0, [x1]; add w0, w0, 1; stxr w2, w0, [x1]");
    long[] before = {0, 5, 6};
    ExclusivePairs pairs = new ExclusivePairs();

    for (int i = 0; i < code.length; i++) {
      Registers registers = ARCHITECTURE.newRegisters().withAll(List.of(before[i], 0x1000L, 0L));
      assertNull(pairs.insteadOfStep(memory, registers.at(0, code[i])));
    }
  }

  /** The address of each instruction. */
  private long[] assemble(String code, String... options) throws Exception {
    String source = "__asm__(\".arch armv8.7-a; .text; .globl code; code: " + code + "\");";
    library = process.load(TinyLibrary.compileForArm(folder, "libcode.so", source, options));
    return LongStream.range(0, code.split(";", -1).length)
        .map(index -> library.addressOf("code") + 4 * index)
        .toArray();
  }
}
