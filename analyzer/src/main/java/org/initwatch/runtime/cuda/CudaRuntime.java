package org.initwatch.runtime.cuda;

import com.google.auto.service.AutoService;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.initwatch.event.Activity;
import org.initwatch.event.Trait;
import org.initwatch.finding.Workaround;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.Naming;
import org.initwatch.runtime.RuntimeProbe;
import org.initwatch.runtime.ToolEntry;
import org.jspecify.annotations.Nullable;

/** The CUDA driver, and the tools that it injects. */
@AutoService(KnownRuntime.class)
public final class CudaRuntime implements KnownRuntime {
  static final Workaround EAGER_LOADING = Workaround.set("CUDA_MODULE_LOADING", "EAGER");
  private static final Pattern DRIVERS = Naming.libraries("libcuda|libcudart");
  private static final Workaround NO_TOOL = Workaround.unset("CUDA_INJECTION64_PATH");

  @Override
  public RuntimeProbe newProbe() {
    RuntimeProbe driver = new CudaProbe();
    RuntimeProbe profiler = new NsightProbe();
    return (process, threads) -> profiler.refine(process, driver.refine(process, threads));
  }

  @Override
  public boolean isGpuDriver(String fileName) {
    return DRIVERS.matcher(fileName).matches();
  }

  @Override
  public List<ToolEntry> toolEntries() {
    return List.of(
        new ToolEntry(
            Activity.CUDA_INJECTION, "InitializeInjection", Trait.CUDA_TOOL, null, NO_TOOL));
  }

  @Override
  public @Nullable String effectOf(Workaround workaround) {
    return Map.of(
            NO_TOOL,
            "runs without the tool",
            EAGER_LOADING,
            "loads all kernels at the start; it helps if a running kernel waits for one that has never run, whose lazy load waits for the first")
        .get(workaround);
  }
}
