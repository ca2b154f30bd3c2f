package org.initwatch.process.live;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.initwatch.binary.NativeLibraries;
import org.initwatch.process.GpuLoad;

/** Whether any GPU of this machine is at work, for whichever process. */
final class Gpus {
  private static boolean isNvmlStarted;

  private Gpus() {}

  /** For the path of any open file. */
  static GpuLoad loadOf(String device) {
    return switch (device) {
      case "/dev/nvidiactl" -> loadOfNvidia();
      case "/dev/kfd" -> loadOfAmd(Path.of("/sys/class/drm"));
      default -> GpuLoad.NONE;
    };
  }

  private static synchronized GpuLoad loadOfNvidia() {
    NativeLibraries.Nvml nvml = NativeLibraries.nvml();
    isNvmlStarted = isNvmlStarted || (nvml != null && nvml.nvmlInit_v2() == 0);
    int[] count = new int[1];
    if (nvml == null || !isNvmlStarted || nvml.nvmlDeviceGetCount_v2(count) != 0) {
      return GpuLoad.UNKNOWN;
    }
    List<GpuLoad> loads = new ArrayList<>();
    for (int i = 0; i < count[0]; i++) {
      long[] device = new long[1];
      int[] percentages = new int[2];
      // One that is not this job's to see is not this job's to use.
      if (nvml.nvmlDeviceGetHandleByIndex_v2(i, device) == 0) {
        loads.add(
            nvml.nvmlDeviceGetUtilizationRates(device[0], percentages) != 0
                ? GpuLoad.UNKNOWN
                : percentages[0] > 0 ? GpuLoad.BUSY : GpuLoad.IDLE);
      }
    }
    return highest(loads);
  }

  static GpuLoad loadOfAmd(Path cardsFolder) {
    List<GpuLoad> loads = new ArrayList<>();
    try (Stream<Path> cards = Files.list(cardsFolder)) {
      for (Path load :
          cards
              .map(card -> card.resolve("device/gpu_busy_percent"))
              .filter(Files::exists)
              .toList()) {
        loads.add(Files.readString(load).strip().equals("0") ? GpuLoad.IDLE : GpuLoad.BUSY);
      }
    } catch (IOException e) {
      loads.add(GpuLoad.UNKNOWN);
    }
    return highest(loads);
  }

  private static GpuLoad highest(List<GpuLoad> loads) {
    return loads.stream().max(Comparator.naturalOrder()).orElse(GpuLoad.UNKNOWN);
  }
}
