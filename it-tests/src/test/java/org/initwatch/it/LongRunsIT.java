package org.initwatch.it;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A deadlock at the end of a large run is found, within the bounds of docs/safety.md. */
class LongRunsIT {
  private static final long RESIDENT_LIMIT_KIB = 700 << 10;
  private static final long DISK_LIMIT_BYTES = (2L << 30) + (80 << 20);

  @TempDir Path scratch;

  @Tag("long-runs")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "idle-threads=2000",
        "short-threads=100000",
        "racing-loads=100000",
        "processes=10000",
        "mutexes=1000000"
      })
  void aDeadlockIsFoundAtTheEndOfALargeRun(String load) throws Exception {
    Steps steps = new Steps(scratch);
    long residentKib = 0;
    try (Product.Running running =
        steps.start("exec $IW run --log log -- $STEPS " + load + " deadlock")) {
      ProcessHandle watcher = Steps.child(running, "java");
      for (int looks = 0;
          looks < 3000 && !running.process().waitFor(100, TimeUnit.MILLISECONDS);
          looks++) {
        residentKib = Math.max(residentKib, peakResidentKib(watcher));
      }
      Product.Result live = running.finish();
      Steps.assertDeadlock(live);
      assertFalse(live.err().contains("not seen"), live.toString());
    }
    long diskBytes = steps.files("log").stream().mapToLong(file -> file.toFile().length()).sum();
    System.out.printf(
        "%s: watcher %d MiB resident, log %d MiB%n", load, residentKib >> 10, diskBytes >> 20);
    assertTrue(residentKib > 0 && residentKib < RESIDENT_LIMIT_KIB);
    assertTrue(diskBytes < DISK_LIMIT_BYTES);
    Steps.assertDeadlock(steps.shell("$IW analyze log"));
  }

  private static long peakResidentKib(ProcessHandle process) {
    try {
      Matcher peak =
          Pattern.compile("VmHWM:\\s*(\\d+)")
              .matcher(Files.readString(Path.of("/proc/" + process.pid() + "/status")));
      return peak.find() ? Long.parseLong(peak.group(1)) : 0;
    } catch (IOException ended) {
      return 0;
    }
  }
}
