package org.initwatch.it;

import static org.initwatch.it.Product.LAUNCHER;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** {@code ./benchmark [ROW...]} runs it; nothing here passes or fails. */
public final class Benchmark {
  static final List<String> RUN = List.of(LAUNCHER, "run", "--");

  private interface Row {
    void measure() throws Exception;
  }

  private Benchmark() {}

  public static void main(String[] arguments) throws Exception {
    Path scratch = Files.createTempDirectory("initwatch-benchmark");
    Map<String, Row> rows = rows(new CostRows(scratch), new AnswerRows(scratch));
    try {
      for (String name : arguments.length == 0 ? rows.keySet() : List.of(arguments)) {
        rows.getOrDefault(
                name,
                () -> System.out.println("no row " + name + "; the rows are " + rows.keySet()))
            .measure();
      }
    } finally {
      Product.execute(Product.CHECKOUT, Map.of(), List.of("rm", "-r", scratch.toString()));
    }
  }

  private static Map<String, Row> rows(CostRows costs, AnswerRows answers) {
    Map<String, Row> rows = new LinkedHashMap<>();
    rows.put("torch", costs::importTorch);
    rows.put("peers", costs::peers);
    rows.put("maven", costs::maven);
    rows.put("h2", costs::h2);
    rows.put("spring", costs::spring);
    rows.put("spark", costs::spark);
    rows.put("start", costs::start);
    rows.put("mutex", costs::mutex);
    rows.put("monitor", costs::monitor);
    rows.put("processes", costs::processes);
    rows.put("idle", costs::idle);
    rows.put("python", answers::pythonStacks);
    rows.put("latency", answers::latency);
    rows.put("prove", answers::prove);
    rows.put("analyze", answers::analyze);
    rows.put("ranks", answers::ranks);
    rows.put("core", answers::core);
    return rows;
  }

  static List<String> torch() throws Exception {
    Case torch = Case.named("torch-import-livelock/fixed");
    torch.folder();
    return torch.command();
  }

  static List<String> host(String phase, String scenario) throws Exception {
    return List.of(Scenarios.folder() + "/host", phase, scenario);
  }
}
