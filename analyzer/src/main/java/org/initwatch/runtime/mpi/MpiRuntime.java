package org.initwatch.runtime.mpi;

import com.google.auto.service.AutoService;
import java.util.regex.Pattern;
import org.initwatch.runtime.KnownRuntime;
import org.jspecify.annotations.Nullable;

/** MPI, NCCL and torch.distributed. */
@AutoService(KnownRuntime.class)
public final class MpiRuntime implements KnownRuntime {
  // Not whole libraries: their helper threads are there in the rank at fault too.
  private static final Pattern WAITS =
      Pattern.compile(
          "P?MPI_[A-Z]\\w+|ncclCommInitRank\\w*|ncclGroupEnd"
              + "|c10d::[\\w:]+::(wait|doWait|waitForWorkers|barrier|monitoredBarrier)");

  @Override
  public @Nullable String collectiveName(String function) {
    return WAITS.matcher(function).matches() ? function.replace("PMPI_", "MPI_") : null;
  }
}
