package org.initwatch.watch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.zip.GZIPOutputStream;
import org.initwatch.Damage;
import org.initwatch.analysis.Analysis;
import org.initwatch.binary.ElfFile;
import org.initwatch.event.Failure;
import org.initwatch.report.text.TextReport;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A real core, damaged at random, gives a report or one plain error. {@code -Dfuzz=N} does more.
 */
class CoreFuzzTest {
  private static final int ROUNDS = Integer.getInteger("fuzz", 60);
  private static final int PAGE = 4096;
  private static final String PROGRAM =
      """
      import ctypes, threading, time
      ctypes.CDLL(None).prctl(0x59616d61, ctypes.c_long(-1), 0, 0, 0)
      threading.stack_size(1 << 16)
      one, two = threading.Lock(), threading.Lock()
      def take(first, second):
          with first:
              while not second.locked():
                  time.sleep(0.01)
              with second:
                  pass
      threading.Thread(target=take, args=[one, two]).start()
      threading.Thread(target=take, args=[two, one]).start()
      time.sleep(0.5)
      print(flush=True)
      """;

  @TempDir static Path folder;
  private static byte[] intact;
  private static List<ElfFile.Segment> segments;

  private final Cores cores = new Cores(null, null, notice -> {});

  @BeforeAll
  static void dump() throws Exception {
    ProcessBuilder builder = new ProcessBuilder("/usr/bin/python3", "-S", "-c", PROGRAM);
    builder.environment().put("MALLOC_ARENA_MAX", "1");
    Process python = builder.start();
    try {
      assertEquals('\n', python.getInputStream().read());
      run("gcore", "-o", "core", String.valueOf(python.pid()));
      intact = Files.readAllBytes(folder.resolve("core." + python.pid()));
    } finally {
      python.destroyForcibly();
    }
    segments = new ElfFile(ByteBuffer.wrap(intact), 0).segments();
  }

  private static void run(String... command) throws Exception {
    Process tool =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      assertTrue(tool.waitFor(60, TimeUnit.SECONDS));
      assertEquals(0, tool.exitValue());
    } finally {
      tool.destroyForcibly();
    }
  }

  private String report(byte[] core) throws IOException {
    Path file = Files.write(folder.resolve("damaged"), core);
    try {
      Analysis analysis = Analysis.of(cores.readAll(List.of(file), unused -> {}));
      return TextReport.of(analysis, analysis.gaps());
    } catch (Failure plain) {
      return plain.getMessage();
    }
  }

  private void fuzz(int rounds, Function<Random, byte[]> damage) {
    Set<String> outcomes = new HashSet<>();
    for (int seed = 0; seed < rounds; seed++) {
      byte[] core = damage.apply(new Random(seed * 7919L));
      outcomes.add(
          assertTimeoutPreemptively(Duration.ofMinutes(1), () -> report(core), "seed " + seed));
    }
    assertTrue(outcomes.size() > 3, "the damage reached too little: " + outcomes);
  }

  private static byte[] damaged(long from, long length, Random random) {
    return Damage.to(intact, (int) from, (int) (from + length), random);
  }

  @Test
  void theIntactCoreHasItsDeadlock() throws IOException {
    assertTrue(report(intact).startsWith("initwatch: DEADLOCK lock-cycle"), report(intact));
  }

  @Test
  void headers() {
    fuzz(ROUNDS, random -> damaged(0, random.nextBoolean() ? 200 : 56L * segments.size(), random));
  }

  // Most of their bytes are vector registers, which nothing reads.
  @Test
  void notes() {
    ElfFile.Segment notes = segments.get(0);
    ByteBuffer bytes = ByteBuffer.wrap(intact);
    List<Long> starts =
        LongStream.range(notes.offset(), notes.offset() + notes.fileSize() - 2000)
            .filter(at -> bytes.getInt((int) at + 12) == 0x434f5245) // "CORE"
            .boxed()
            .toList();
    fuzz(
        ROUNDS,
        random ->
            damaged(starts.get(random.nextInt(starts.size())), 40L << random.nextInt(6), random));
  }

  // Libraries have their headers at the start of a segment, and threads their frames at the end.
  @Test
  void memory() {
    List<ElfFile.Segment> loads = segments.stream().filter(ElfFile.Segment::isLoaded).toList();
    fuzz(
        ROUNDS,
        random -> {
          byte[] core = intact;
          for (int i = 0; i < 8 && core.length == intact.length; i++) {
            ElfFile.Segment load = loads.get(random.nextInt(loads.size()));
            int length = (int) Math.min(load.fileSize(), load.writable() ? 2 * PAGE : 1024);
            int from = (int) (load.offset() + (load.writable() ? load.fileSize() - length : 0));
            core = Damage.to(core, from, from + length, random);
          }
          return core;
        });
  }

  @Test
  void compressedStreams() throws Exception {
    ByteArrayOutputStream gzip = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(gzip)) {
      out.write(intact);
    }
    Files.write(folder.resolve("plain"), intact);
    run("zstd", "plain");
    for (byte[] packed :
        List.of(gzip.toByteArray(), Files.readAllBytes(folder.resolve("plain.zst")))) {
      fuzz(
          ROUNDS / 4,
          random -> Damage.to(packed, 0, random.nextBoolean() ? 400 : packed.length, random));
    }
  }
}
