package org.initwatch.report.inventory;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.initwatch.analysis.Analysis;
import org.initwatch.explain.Headlines;
import org.initwatch.explain.Summaries;
import org.initwatch.finding.Finding;
import org.initwatch.model.Names;
import org.initwatch.report.inventory.Matching.Pair;
import org.initwatch.report.inventory.Sections.Row;

/** What changed between two runs: findings, libraries and the order of initialisation. */
public final class DiffReport {
  private DiffReport() {}

  public static void print(Analysis before, Analysis after, PrintStream out) {
    boolean same = before.verdict() == after.verdict();
    out.println(
        "verdict: "
            + before.verdict().word()
            + (same ? " in both" : " -> " + after.verdict().word()));

    Matching<Inventory> programs =
        new Matching<>(Inventory.of(before.runs()), Inventory.of(after.runs()))
            .by(Inventory::executable)
            .by(Inventory::program)
            .by(program -> Names.unversioned(program.program()));
    // One program gone and one come, as with old/app and new/app-debug, are meant to be compared.
    if (programs.removed().size() == 1 && programs.added().size() == 1) {
      programs.by(unused -> "");
    }
    Sections.print(
        out,
        "Swapped",
        programs.pairs().stream()
            .flatMap(pair -> Services.swapped(pair.before(), pair.after()).stream())
            .toList());
    List<Row> findings = findings(before, after);
    Sections.print(out, "Findings", findings);
    List<Row> unpaired = new ArrayList<>();
    programs
        .removed()
        .forEach(each -> unpaired.add(new Row("- " + each.program(), each.executable())));
    programs
        .added()
        .forEach(each -> unpaired.add(new Row("+ " + each.program(), each.executable())));
    Sections.print(out, "Programs", unpaired);

    boolean changed = !findings.isEmpty() || !unpaired.isEmpty();
    for (Pair<Inventory> pair : programs.pairs()) {
      changed |= printProgram(pair.before(), pair.after(), out);
    }
    if (!changed) {
      out.println("no change in findings, libraries or initialisation order");
    }
    before.gaps().forEach(gap -> out.println("in the old run, " + Headlines.describe(gap)));
    after.gaps().forEach(gap -> out.println("in the new run, " + Headlines.describe(gap)));
  }

  private static List<Row> findings(Analysis before, Analysis after) {
    Matching<Finding> matching =
        new Matching<>(before.findings(), after.findings()).by(Finding::fingerprint);
    // A log of the first release has no script's frames.
    if (before.findings().stream().allMatch(each -> each.identities().size() == 1)) {
      matching.by(each -> each.formerView().fingerprint());
    }
    List<Row> rows = new ArrayList<>();
    matching
        .removed()
        .forEach(each -> rows.add(new Row("- " + each.fingerprint(), Headlines.title(each))));
    for (Finding each : matching.added()) {
      rows.add(
          new Row("+ " + each.fingerprint(), Headlines.title(each) + ". " + Summaries.of(each)));
    }
    return rows;
  }

  private static boolean printProgram(Inventory before, Inventory after, PrintStream out) {
    List<Row> libraries = LibraryDiff.of(before, after);
    List<Row> failures = failures(before, after);
    List<Row> order = OrderDiff.of(before, after);
    boolean renamed = !before.program().equals(after.program());
    if (libraries.isEmpty() && failures.isEmpty() && order.isEmpty() && !renamed) {
      return false;
    }
    out.println("\n" + (renamed ? before.program() + " -> " : "") + after.program());
    Sections.print(out, "Libraries", libraries);
    Sections.print(out, "Failed loads", failures);
    Sections.print(out, "Initialisation order", order);
    return true;
  }

  private static List<Row> failures(Inventory before, Inventory after) {
    Matching<Row> matching =
        new Matching<>(firstFailures(before), firstFailures(after))
            .by(row -> Names.unversioned(row.name()));
    List<Row> rows = new ArrayList<>();
    matching.removed().forEach(row -> rows.add(new Row("- " + row.name(), row.text())));
    matching.added().forEach(row -> rows.add(new Row("+ " + row.name(), row.text())));
    return rows;
  }

  private static Collection<Row> firstFailures(Inventory program) {
    Map<String, Row> first = new LinkedHashMap<>();
    program
        .processes()
        .forEach(
            process ->
                FailedLoads.in(process)
                    .forEach(row -> first.putIfAbsent(Names.unversioned(row.name()), row)));
    return first.values();
  }
}
