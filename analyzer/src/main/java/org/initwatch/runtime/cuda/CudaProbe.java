package org.initwatch.runtime.cuda;

import java.util.List;
import java.util.regex.Pattern;
import org.initwatch.event.Clue;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.finding.Workaround;
import org.initwatch.model.Names;
import org.initwatch.process.GpuLoad;
import org.initwatch.runtime.Naming;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.Stacks;
import org.initwatch.runtime.glibc.Environment;
import org.initwatch.runtime.gpu.DriverProbe;
import org.initwatch.runtime.gpu.GpuRuntime;
import org.jspecify.annotations.Nullable;

/** The CUDA driver's waits, which spin, yield or sleep as the context's flags say. */
final class CudaProbe extends DriverProbe {
  private static final Pattern DRIVER = Naming.libraries("libcuda");
  private static final Pattern OWN = Naming.libraries("libcuda|libcupti|libnvidia");

  // Beside the synchronising calls, those that wait for earlier work or for room in a queue.
  private static final Pattern WAITS =
      Pattern.compile(
          "cu((Ctx|Stream|Event)Synchronize|Memcpy|MemFree|Launch\\w*Kernel|GraphLaunch|ModuleLoad|ModuleGetFunction|Library(Load|Get)|KernelGetFunction|CtxDestroy|DevicePrimaryCtxRe(lease|set)).*");

  CudaProbe() {
    super(DRIVER, "CUDA callback thread");
  }

  @Override
  protected boolean isDriversOwn(List<Frame> frames, Stacks.Segment segment) {
    return OWN.matcher(Names.fileName(segment.module())).matches();
  }

  @Override
  protected @Nullable Resource awaitedIn(
      ProbedProcess process, ThreadSample thread, String function) {
    return WAITS.matcher(function).matches() ? GpuRuntime.awaitedBy(function) : null;
  }

  @Override
  protected void explain(ProbedProcess process, int tid, GpuLoad load) {
    Workaround eager = CudaRuntime.EAGER_LOADING;
    if (load != GpuLoad.IDLE && !Environment.valueOf(process, eager.name()).equals(eager.value())) {
      process.noteClue(new Clue(Clue.Kind.OTHER_SETTING, tid, 0, 0, eager.name(), eager.value()));
    }
  }
}
