package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reports of many processes that share one command line and one folder. */
class ReportFilesIT {
  @TempDir Path folder;

  @Test
  void aNameHasTheCommandsPidAndItsHostAlsoUnderAnalyze() throws Exception {
    Product.Result result =
        Product.shell(
            folder,
            """
            pid=$($IW run --log logs --text %h-%p.txt -- sh -c 'env true; echo $$')
            $IW analyze --json %h-%p.json logs
            $IW record --log logs -- true
            $IW analyze --json %h-%p.json logs
            wc -c < $(uname -n)-$pid.txt && test -s $(uname -n)-$pid.json -a -s $(uname -n)-all.json
            """);
    assertEquals(new Product.Result(0, "initwatch: clean\ninitwatch: clean\n0\n", ""), result);
  }

  @Test
  void aDriverPrintsTheNewReportOfAnExecutorOnce() throws Exception {
    Product.Result result =
        Product.shell(
            folder,
            """
            mkdir shared
            echo 'initwatch: DEADLOCK of an earlier job' > shared/old.txt
            touch -d yesterday shared/old.txt
            $IW run --collect shared -- sh -c 'touch began; until [ -e ended ]; do sleep 0.1; done' &
            until [ -e began ]; do sleep 0.1; done
            echo 'no report' > shared/notes
            SPARK_EXECUTOR_ID=4 $IW run --log logs --text shared/%r.txt \\
                -- "$(dirname $IW)"/../lib/demo/app "$(dirname $IW)"/../lib/demo/libbinding.so 2>/dev/null
            touch ended; wait $!
            """);
    assertEquals(0, result.status(), result.toString());
    assertContains(result.err(), "from shared/4.txt", "in app on executor 4 ");
    assertEquals(1, result.err().lines().filter(line -> line.contains("DEADLOCK")).count());
    assertFalse(result.err().contains("no report"), result.err());
  }
}
