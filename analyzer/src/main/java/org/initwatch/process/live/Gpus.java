package org.initwatch.process.live;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.initwatch.binary.NativeLibraries;

/** Whether any GPU of this machine is at work, for whichever process. */
final class Gpus {
  private static boolean isNvmlStarted;

  private Gpus() {}

  /** For the path of any open file. A GPU that cannot be asked may be busy. */
  static boolean mayBeBusy(String device) {
    return device.equals("/dev/nvidiactl")
        ? mayNvidiaBeBusy()
        : device.equals("/dev/kfd") && mayAmdBeBusy();
  }

  private static synchronized boolean mayNvidiaBeBusy() {
    NativeLibraries.Nvml nvml = NativeLibraries.nvml();
    isNvmlStarted = isNvmlStarted || (nvml != null && nvml.nvmlInit_v2() == 0);
    int[] count = new int[1];
    if (nvml == null || !isNvmlStarted || nvml.nvmlDeviceGetCount_v2(count) != 0) {
      return true;
    }
    for (int i = 0; i < count[0]; i++) {
      long[] device = new long[1];
      int[] percentages = new int[2];
      // One that is not this job's to see is not this job's to use.
      if (nvml.nvmlDeviceGetHandleByIndex_v2(i, device) == 0
          && (nvml.nvmlDeviceGetUtilizationRates(device[0], percentages) != 0
              || percentages[0] > 0)) {
        return true;
      }
    }
    return false;
  }

  private static boolean mayAmdBeBusy() {
    try (Stream<Path> cards = Files.list(Path.of("/sys/class/drm"))) {
      List<Path> loads =
          cards.map(card -> card.resolve("device/gpu_busy_percent")).filter(Files::exists).toList();
      for (Path load : loads) {
        if (!Files.readString(load).strip().equals("0")) {
          return true;
        }
      }
      return loads.isEmpty();
    } catch (IOException e) {
      return true;
    }
  }
}
