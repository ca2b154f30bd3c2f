package org.initwatch.runtime.rocm;

import com.google.auto.service.AutoService;
import java.util.List;
import org.initwatch.event.Activity;
import org.initwatch.event.Trait;
import org.initwatch.finding.Workaround;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.ToolEntry;
import org.jspecify.annotations.Nullable;

/** ROCm's profiler SDK. */
@AutoService(KnownRuntime.class)
public final class RocmRuntime implements KnownRuntime {
  private static final Workaround NO_TOOL = Workaround.unset("ROCP_TOOL_LIBRARIES");

  @Override
  public List<ToolEntry> toolEntries() {
    return List.of(
        new ToolEntry(
            Activity.ROCPROFILER_CONFIGURE,
            "rocprofiler_configure",
            Trait.ROCPROFILER_TOOL,
            null,
            NO_TOOL));
  }

  @Override
  public @Nullable String effectOf(Workaround workaround) {
    return workaround.equals(NO_TOOL) ? "runs without a tool named there" : null;
  }
}
