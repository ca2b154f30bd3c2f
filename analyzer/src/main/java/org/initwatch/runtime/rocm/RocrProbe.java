package org.initwatch.runtime.rocm;

import java.util.List;
import java.util.regex.Pattern;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.SystemCall;
import org.initwatch.runtime.Naming;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.Stacks;
import org.initwatch.runtime.gpu.DriverProbe;
import org.initwatch.runtime.gpu.GpuRuntime;
import org.jspecify.annotations.Nullable;

/** ROCr's waits for signals, in the kernel driver or in a loop, and those of HIP above it. */
final class RocrProbe extends DriverProbe {
  private static final Pattern ROCR = Naming.libraries("libhsa-runtime64");
  private static final Pattern SIGNAL_WAITS =
      Pattern.compile(
          "hsa_(signal_(group_)?wait_|amd_signal_wait_|queue_destroy|memory_copy).*|hsaKmtWaitOn.*");
  private static final Pattern HIP_WAITS =
      Pattern.compile(
          "hip((Device|Stream|Event|Ctx)Synchronize|Memcpy|(Host)?Free|StreamDestroy).*");

  /** AMDKFD_IOC_WAIT_EVENTS, less the size of its argument. */
  private static final int WAIT_EVENTS = 'K' << 8 | 0x0c;

  private static final int TYPE_AND_NUMBER = 0xffff;

  RocrProbe() {
    super(ROCR, "ROCr event thread");
  }

  // HIP is the driver's when the program calls it, and a callback when ROCr does.
  @Override
  protected boolean isDriversOwn(List<Frame> frames, Stacks.Segment segment) {
    String entry = Stacks.entryName(frames, segment);
    return isDriver(segment.module())
        || entry.startsWith("hsaKmt")
        || HIP_WAITS.matcher(entry).matches();
  }

  @Override
  protected @Nullable Resource awaitedIn(
      ProbedProcess process, ThreadSample thread, String function) {
    if (HIP_WAITS.matcher(function).matches()) {
      return GpuRuntime.awaitedBy(function);
    }
    // ROCr waits for no signal in a futex.
    return thread.waiting().state() != Wait.State.BLOCKED
            && (SIGNAL_WAITS.matcher(function).matches() || waitsInKernelDriver(process, thread))
        ? RocmRuntime.SIGNAL
        : null;
  }

  private static boolean waitsInKernelDriver(ProbedProcess process, ThreadSample thread) {
    SystemCall call = process.callOf(thread.tid());
    return call != null
        && "ioctl".equals(process.architecture().nameOfCall(call.number()))
        && (call.arguments().get(1) & TYPE_AND_NUMBER) == WAIT_EVENTS;
  }
}
