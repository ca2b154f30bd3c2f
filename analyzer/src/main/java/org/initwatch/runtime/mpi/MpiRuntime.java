package org.initwatch.runtime.mpi;

import com.google.auto.service.AutoService;
import java.util.regex.Pattern;
import org.initwatch.event.Frame;
import org.initwatch.runtime.KnownRuntime;
import org.jspecify.annotations.Nullable;

/** MPI, NCCL and torch.distributed. */
@AutoService(KnownRuntime.class)
public final class MpiRuntime implements KnownRuntime {
  // Not whole libraries: their helper threads are there in the rank at fault too.
  private static final Pattern WAITS =
      Pattern.compile(
          "P?MPI_[A-Z]\\w+|ncclCommInitRank\\w*|ncclGroupEnd|ncclComm(Destroy|Abort|Finalize|Split)"
              + "|nccl(All(Reduce|Gather|[Tt]oAll)|Reduce(Scatter)?|Broadcast|Bcast|Gather|Scatter|Send|Recv)"
              + "|c10d::[\\w:]+::(wait|doWait|waitForWorkers|barrier|monitoredBarrier)");
  private static final Pattern LEAVING =
      Pattern.compile(
          "MPI_(Finalize|Abort)|ncclComm(Destroy|Abort|Finalize)|.*\\.destroy_process_group");

  @Override
  public @Nullable String collectiveName(String function) {
    if (function.equals("ompi_mpi_finalize")) {
      return "MPI_Finalize"; // That jumps here, and leaves no frame.
    }
    return WAITS.matcher(function).matches() ? function.replace("PMPI_", "MPI_") : null;
  }

  // All of its collectives wait in one native function.
  @Override
  public @Nullable String collectiveName(Frame script) {
    return script.file().endsWith("torch/distributed/distributed_c10d.py")
        ? "torch.distributed." + script.function()
        : null;
  }

  @Override
  public boolean leavesJob(String collective) {
    return LEAVING.matcher(collective).matches();
  }
}
