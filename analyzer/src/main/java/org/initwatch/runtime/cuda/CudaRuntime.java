package org.initwatch.runtime.cuda;

import com.google.auto.service.AutoService;
import java.util.List;
import org.initwatch.event.Activity;
import org.initwatch.event.Trait;
import org.initwatch.finding.Workaround;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.RuntimeProbe;
import org.initwatch.runtime.ToolEntry;
import org.jspecify.annotations.Nullable;

/** The CUDA driver, and the tools that it injects. */
@AutoService(KnownRuntime.class)
public final class CudaRuntime implements KnownRuntime {
  private static final Workaround NO_TOOL = Workaround.unset("CUDA_INJECTION64_PATH");

  @Override
  public RuntimeProbe newProbe() {
    return new NsightProbe();
  }

  @Override
  public List<ToolEntry> toolEntries() {
    return List.of(
        new ToolEntry(
            Activity.CUDA_INJECTION, "InitializeInjection", Trait.CUDA_TOOL, null, NO_TOOL));
  }

  @Override
  public @Nullable String effectOf(Workaround workaround) {
    return workaround.equals(NO_TOOL) ? "runs without the tool" : null;
  }
}
