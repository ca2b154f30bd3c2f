package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.Isolated;

/** Three ranks of real PyTorch under torchrun, with Gloo on loopback. */
@Tag("fleet")
@Isolated
@Execution(ExecutionMode.SAME_THREAD)
class TorchrunIT {
  @TempDir Path folder;

  private Product.Result torchrun(String mode) throws Exception {
    Path conda = Conda.install("torchrun", List.of("python=3.12", "pytorch=2.9=cpu_generic*"));
    String script =
        """
        "$IW" run --stall-after 10s --log logs -- "$CONDA/bin/torchrun" --nproc-per-node 3 \\
          --rdzv-backend c10d --rdzv-endpoint 127.0.0.1:0 --local-addr 127.0.0.1 "$SCRIPT" "$0"
        """;
    return Product.execute(
        folder,
        Map.of(
            "IW",
            Product.LAUNCHER,
            "CONDA",
            conda.toString(),
            "SCRIPT",
            Samples.SOURCES + "/torchrun/train.py",
            "GLOO_SOCKET_IFNAME",
            "lo",
            "OMP_NUM_THREADS",
            "1"),
        List.of("bash", "-c", script, mode));
  }

  @Test
  void aHealthyJobGivesItsResultAndNoWordOfOurs() throws Exception {
    Product.Result job = torchrun("healthy");
    assertEquals(0, job.status(), job.toString());
    assertContains(job.out(), "rank 0 has 3.0", "rank 1 has 3.0", "rank 2 has 3.0");
    assertFalse(job.err().contains("initwatch:"), job.err());
  }

  @Test
  void theRankInAnotherCollectiveComesFirstWithItsLine() throws Exception {
    Product.Result job = torchrun("mismatch");
    assertEquals(124, job.status(), job.toString());
    assertContains(
        job.err().lines().filter(line -> line.contains("STALL")).findFirst().orElseThrow(),
        "on rank 1 ");
    assertContains(
        job.err(),
        "The odd one is torch.distributed.broadcast",
        "train.py:12",
        "ranks 0, 2: only waiting, in torch.distributed.all_reduce (train.py:14)");
  }
}
