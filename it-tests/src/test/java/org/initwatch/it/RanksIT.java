package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs under Open MPI, on loopback. */
class RanksIT {
  private static final String MPIRUN =
      "mpirun.openmpi --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1"
          + " --mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo -n 4";

  @TempDir static Path built;
  @TempDir Path folder;

  @BeforeAll
  static void build() throws Exception {
    Samples.build("job", built, "mpicc.openmpi -g \"$SRC/job.c\" -o job");
  }

  private Product.Result expect(int status, String script) throws Exception {
    Product.Result result =
        Product.execute(
            folder,
            Map.of(
                "IW",
                Product.LAUNCHER,
                "MPIRUN",
                MPIRUN,
                "JOB",
                built + "/job",
                "LIVELOCK",
                Product.HOME + "/lib/demo/libbinding.so",
                "TMPDIR",
                folder.toString()),
            List.of("bash", "-c", script));
    assertEquals(status, result.status(), result.toString());
    return result;
  }

  private JsonNode onlyFinding() throws Exception {
    JsonNode findings = Product.json(folder.resolve("report.json")).get("findings");
    assertEquals(1, findings.size(), findings.toString());
    return findings.get(0);
  }

  @Test
  void aHealthyJobIsSilentAndEachRankHasItsOwnReport() throws Exception {
    Product.Result result =
        expect(0, "$MPIRUN $IW run --fail-on hazard --log logs --json %r.json -- $JOB none unused");
    assertContains(result.out(), "rank 0 done", "rank 3 done");
    assertEquals("", result.err());
    assertEquals(
        "0.json 1.json 2.json 3.json 4\ninitwatch: clean\n",
        expect(0, "echo *.json $(ls logs | wc -l); $IW analyze logs").out());
  }

  @Tag("long-runs")
  @Test
  void theSameLivelockInEveryRanksOwnLogIsOneFinding() throws Exception {
    // No rank ends before all have a verdict, however slow the machine is.
    expect(
        66,
        """
        $MPIRUN sh -c '$IW run --log logs -- $JOB 0123 $LIVELOCK; status=$?
            touch $$.ended; until [ $(ls *.ended | wc -l) = 4 ]; do sleep 0.1; done; exit $status'
        """);
    assertContains(
        expect(66, "$IW analyze --json report.json logs").out(),
        "DEADLOCK init-reentry in job on ranks 0-3");
    assertEquals(0, onlyFinding().get("waitingRanks").size());
  }

  @Tag("long-runs")
  @Test
  void aroundTheLauncherTheGuiltyRankIsToldFromThoseThatWaitForIt() throws Exception {
    assertContains(
        expect(66, "SLURM_PROCID=0 $IW run --json report.json -- $MPIRUN $JOB 2 $LIVELOCK").err(),
        "DEADLOCK init-reentry in job on rank 2 ",
        "ranks 0-1, 3: only waiting, in MPI_Barrier");
    assertEquals(
        List.of("0", "1", "3"), onlyFinding().get("waitingRanks").findValuesAsText("rank"));
  }

  @Test
  void aRankOnAnotherHostRunsAndKeepsOutOfThisHostsJournal() throws Exception {
    // The journal is made to look as if another kernel had begun it.
    Samples.build(
        "job",
        folder,
        "gcc -I\"$SRC/../../../../../native-shim/src\" \"$SRC/move_journal.c\" -o move_journal");
    String script = "RANK=1 basename near; ./move_journal && RANK=2 dirname far/away";
    assertEquals("near\nfar\n", expect(0, "$IW record --log logs -- sh -c '" + script + "'").out());
    String recorded = expect(0, "$IW analyze --trace /dev/stdout logs").out();
    assertContains(recorded, "rank 1: basename");
    assertFalse(recorded.contains("rank 2"), recorded);
  }

  @Test
  void aRankThatFoundNothingLeavesAnothersReportAlone() throws Exception {
    expect(
        0,
        """
        RANK=0 $IW run --json report.json -- sh -c 'touch began; until [ -e ended ]; do sleep 0.1; done' &
        until [ -e began ]; do sleep 0.1; done
        RANK=1 $IW run --timeout 1 --json report.json -- sleep 60
        touch ended; wait $!
        """);
    assertEquals(1, onlyFinding().at("/processes/0/rank").asInt());
    expect(0, "RANK=0 $IW run --json report.json -- true");
    assertEquals("clean", Product.json(folder.resolve("report.json")).get("verdict").asText());
  }
}
