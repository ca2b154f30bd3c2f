package org.initwatch.process.live;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import org.initwatch.process.GpuLoad;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GpusTest {
  @TempDir Path cards;

  @ParameterizedTest
  @CsvSource({"'', UNKNOWN", "0 0, IDLE", "0 37, BUSY"})
  void amdsGpusAreIdleOnlyIfAllSaySo(String percentages, GpuLoad load) throws Exception {
    int card = 0;
    for (String percent : percentages.isEmpty() ? new String[0] : percentages.split(" ", -1)) {
      Path device = Files.createDirectories(cards.resolve("card" + card++ + "/device"));
      Files.writeString(device.resolve("gpu_busy_percent"), percent + "\n");
    }

    assertEquals(load, Gpus.loadOfAmd(cards));
  }
}
