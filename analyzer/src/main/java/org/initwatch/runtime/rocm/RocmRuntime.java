package org.initwatch.runtime.rocm;

import com.google.auto.service.AutoService;
import java.util.List;
import java.util.regex.Pattern;
import org.initwatch.event.Activity;
import org.initwatch.event.Resource;
import org.initwatch.event.Trait;
import org.initwatch.finding.Workaround;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.Naming;
import org.initwatch.runtime.RuntimeProbe;
import org.initwatch.runtime.ToolEntry;
import org.jspecify.annotations.Nullable;

/** ROCr, HIP, and the profiler SDK. */
@AutoService(KnownRuntime.class)
public final class RocmRuntime implements KnownRuntime {
  static final Resource SIGNAL = Resource.of("HSA_SIGNAL", Resource.Kind.GPU_WORK);
  private static final Pattern DRIVERS = Naming.libraries("libhsa-runtime64|libhsakmt|libamdhip64");
  private static final Workaround NO_TOOL = Workaround.unset("ROCP_TOOL_LIBRARIES");
  private static final Workaround NO_HSA_TOOL = Workaround.unset("HSA_TOOLS_LIB");

  @Override
  public RuntimeProbe newProbe() {
    return new RocrProbe();
  }

  @Override
  public boolean isGpuDriver(String fileName) {
    return DRIVERS.matcher(fileName).matches();
  }

  @Override
  public @Nullable String describe(Resource resource, String label) {
    return resource == SIGNAL ? "an HSA signal" : null;
  }

  @Override
  public List<ToolEntry> toolEntries() {
    return List.of(
        new ToolEntry(
            Activity.ROCPROFILER_CONFIGURE,
            "rocprofiler_configure",
            Trait.ROCPROFILER_TOOL,
            null,
            NO_TOOL),
        new ToolEntry(Activity.HSA_TOOL_LOAD, "OnLoad", null, null, NO_HSA_TOOL));
  }

  @Override
  public @Nullable String effectOf(Workaround workaround) {
    return workaround.equals(NO_TOOL) || workaround.equals(NO_HSA_TOOL)
        ? "runs without a tool named there"
        : null;
  }
}
