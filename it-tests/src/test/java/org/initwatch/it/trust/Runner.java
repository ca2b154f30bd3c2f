package org.initwatch.it.trust;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.initwatch.it.Product;

/** Runs one unit, plain or watched, in the same surroundings each time. */
final class Runner {
  /**
   * @param said what initwatch printed
   * @param findings each as its severity, rule and participants
   */
  record Watched(Observation observation, String verdict, List<String> findings, String said) {}

  static final String PREFIX = "initwatch: ";

  private final String launcher;
  private final Unit unit;
  private final Duration limit;
  private final Path folder;

  /** The output of the first run of each kind, the report and the log stay in {@code folder}. */
  Runner(String launcher, Unit unit, Duration limit, Path folder) {
    this.launcher = launcher;
    this.unit = unit;
    this.limit = limit;
    this.folder = folder;
  }

  Observation plain() throws Exception {
    Product.Result result = run("plain", limit, unit.command());
    return observe(result, result.err());
  }

  Watched watched() throws Exception {
    Path report = folder.resolve("report.json");
    List<String> prefix =
        List.of(
            launcher,
            "run",
            "--json",
            report.toString(),
            "--log",
            folder.resolve("log").toString(),
            "--timeout",
            limit.toSeconds() + "s",
            "--");
    Product.Result result =
        run("watched", limit.plusMinutes(1), Product.join(prefix, unit.command()));
    // The report is printed when the command has ended, so it is the end of stderr.
    int start = result.err().indexOf(PREFIX);
    int split = start < 0 ? result.err().length() : start;
    Observation observation = observe(result, result.err().substring(0, split));
    String said = result.err().substring(split);
    if (!Files.exists(report)) {
      return new Watched(observation, "missing", List.of(), said);
    }
    JsonNode json = Product.json(report);
    List<String> findings = json.get("findings").valueStream().map(Runner::describe).toList();
    return new Watched(observation, json.get("verdict").asText(), findings, said);
  }

  private static String describe(JsonNode finding) {
    return String.join(
        " ",
        finding.get("severity").asText(),
        finding.get("rule").asText(),
        finding.get("participants").valueStream().map(JsonNode::asText).toList().toString());
  }

  private Observation observe(Product.Result result, String err) throws IOException {
    return new Observation(
        result.status(),
        unit.steady().apply(result.out()),
        unit.steady().apply(err),
        unit.tests().read(result.out(), folder.resolve("work")));
  }

  private Product.Result run(String kind, Duration killAfter, List<String> command)
      throws Exception {
    Product.Result result =
        Commands.execute(Commands.emptied(folder.resolve("work")), killAfter, command);
    Path kept = folder.resolve(kind + ".txt");
    if (!Files.exists(kept)) {
      Files.writeString(kept, command + "\n" + result);
    }
    return result;
  }
}
