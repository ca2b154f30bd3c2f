package org.initwatch.junit;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.opentest4j.AssertionFailedError;

/** A command that has run under initwatch. A failed assertion quotes initwatch's report. */
public final class WatchedRun {
  private static final int SCHEMA_VERSION = 1;

  private final int status;
  private final String out;
  private final String err;
  private final String verdict;
  private final List<Finding> findings;
  private final List<String> gaps;

  private WatchedRun(int status, String out, String err, Map<String, Object> report) {
    this.status = status;
    this.out = out;
    this.err = err;
    verdict = text(report, "verdict");
    findings = list(report, "findings").stream().map(each -> finding((Map<?, ?>) each)).toList();
    gaps = list(report, "gaps").stream().map(each -> text((Map<?, ?>) each, "affects")).toList();
  }

  static WatchedRun of(int status, String out, String err, String json) throws IOException {
    Map<String, Object> report = JSON.std.mapFrom(json);
    if (!Objects.equals(report.get("schemaVersion"), SCHEMA_VERSION)) {
      throw new IOException(
          "initwatch is newer than initwatch-junit. Use the same version of both.");
    }
    return new WatchedRun(status, out, err, report);
  }

  /** The command's own status; 137 if it was killed in a deadlock, and 124 at the time limit. */
  public int status() {
    return status;
  }

  public String out() {
    return out;
  }

  /** The command's stderr, followed by initwatch's report. */
  public String err() {
    return err;
  }

  /** The severity of the worst finding, accepted or not, or {@code clean}. */
  public String verdict() {
    return verdict;
  }

  /** Worst first. */
  public List<Finding> findings() {
    return findings;
  }

  /** Fails on any finding that is not accepted, and if part of the run could not be seen. */
  public WatchedRun assertClean() {
    return assertNoneBut(Set.of(), Set.of("log"));
  }

  /** As {@link #assertClean}, but lets hazards pass. */
  public WatchedRun assertNoHang() {
    return assertNoneBut(Set.of("hazard"), Set.of("log", "prediction"));
  }

  public WatchedRun assertStatus(int expected) {
    if (status != expected) {
      throw failure("expected status " + expected + ", but it was " + status);
    }
    return this;
  }

  /** Returns the first finding of the rule in which all of these take part, or fails. */
  public Finding assertFinding(String rule, String... participants) {
    List<String> names = List.of(participants);
    return findings.stream()
        .filter(each -> each.rule().equals(rule) && each.participants().containsAll(names))
        .findFirst()
        .orElseThrow(
            () ->
                failure(
                    "expected "
                        + rule
                        + (names.isEmpty() ? "" : " " + names)
                        + ", but found "
                        + describe(findings)));
  }

  private WatchedRun assertNoneBut(Set<String> severities, Set<String> harmlessGaps) {
    List<Finding> unwanted =
        findings.stream()
            .filter(each -> !each.accepted() && !severities.contains(each.severity()))
            .toList();
    if (!unwanted.isEmpty()) {
      throw failure("initwatch found " + describe(unwanted));
    }
    if (!harmlessGaps.containsAll(gaps)) {
      throw failure(
          "initwatch found nothing, but could not see everything ("
              + String.join(", ", gaps)
              + ")");
    }
    return this;
  }

  private AssertionFailedError failure(String message) {
    return new AssertionFailedError((message + "\n" + err).strip());
  }

  private static String describe(List<Finding> findings) {
    return findings.isEmpty()
        ? "nothing"
        : String.join(
            " and ",
            findings.stream().map(each -> each.rule() + " " + each.participants()).toList());
  }

  private static Finding finding(Map<?, ?> json) {
    return new Finding(
        text(json, "severity"),
        text(json, "rule"),
        text(json, "fingerprint"),
        text(json, "summary"),
        list(json, "participants").stream().map(String::valueOf).toList(),
        json.containsKey("acceptedBy"));
  }

  private static String text(Map<?, ?> json, String name) {
    return (String) Objects.requireNonNull(json.get(name), name);
  }

  private static List<?> list(Map<?, ?> json, String name) {
    return (List<?>) Objects.requireNonNull(json.get(name), name);
  }
}
