package org.initwatch.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.initwatch.binary.ElfFile;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.model.Run;
import org.initwatch.model.RunBuilder;
import org.junit.jupiter.api.Test;

class PlatformsTest {
  private static String ownLibc() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.matches(".*/libc(\\.so\\.6|-[\\d.]+\\.so)"))
        .map(line -> line.substring(line.indexOf('/')))
        .findFirst()
        .orElseThrow();
  }

  private static Run withLibc(String buildId) throws IOException {
    RunBuilder log = new RunBuilder();
    log.accept(
        new Entry(
            0,
            7,
            7,
            new Event.ObjectLoaded(0, 0, 1, 0, ownLibc(), "libc.so.6", buildId, List.of())));
    return log.run();
  }

  @Test
  void aRunOfThisMachineHasItsKernelAndGlibc() throws IOException {
    String buildId = Objects.requireNonNull(ElfFile.open(Path.of(ownLibc()))).buildId();
    Event.Platform platform = Platforms.of(withLibc(buildId), true, new ElfFiles());
    assertEquals(System.getProperty("os.version"), platform.kernel());
    assertTrue(platform.glibcs().get(0).matches("2\\.[\\d.]+ \\(.+\\)"), platform.toString());
  }

  @Test
  void aRunOfAnotherMachineGetsNeitherFromThisOne() throws IOException {
    assertEquals(Event.Platform.UNKNOWN, Platforms.of(withLibc("0123"), false, new ElfFiles()));
  }
}
