package org.initwatch.report;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.initwatch.event.Printable;
import org.initwatch.rules.Finding;

/** JUnit XML, in Surefire's dialect: a test case for each finding. */
final class JUnitReport {
  private static final String SUITE = "initwatch";

  /** {@code element} is failure, error or skipped, or empty for a case that passed. */
  private record TestCase(
      String className, String name, String element, String message, String text) {}

  private JUnitReport() {}

  static String of(Judgement judgement) {
    List<TestCase> cases = new ArrayList<>();
    judgement.analysis().findings().forEach(finding -> cases.add(testCase(judgement, finding)));
    String gaps =
        judgement.analysis().gaps().stream()
            .map(Judgement::describe)
            .collect(Collectors.joining("\n"));
    if (!gaps.isEmpty()) {
      cases.add(new TestCase(SUITE, "everything was seen", "skipped", gaps, ""));
    }
    if (cases.isEmpty()) {
      cases.add(new TestCase(SUITE, "no findings", "", "", ""));
    }
    for (Baseline.Entry entry : judgement.unmatchedEntries()) {
      cases.add(
          new TestCase(
              SUITE + ".baseline",
              entry.text(),
              "skipped",
              judgement.describeUnmatched(entry),
              ""));
    }
    String counts =
        attribute("name", SUITE)
            + attribute("tests", cases.size())
            + attribute("failures", count(cases, "failure"))
            + attribute("errors", count(cases, "error"));
    return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        + ("<testsuites" + counts + ">\n")
        + ("  <testsuite"
            + counts
            + attribute("skipped", count(cases, "skipped"))
            + " time=\"0\">\n")
        + cases.stream().map(JUnitReport::xml).collect(Collectors.joining())
        + "  </testsuite>\n</testsuites>\n";
  }

  private static TestCase testCase(Judgement judgement, Finding finding) {
    String test = finding.origins().get(0).test();
    String message = (test.isEmpty() ? "" : "In " + test + ": ") + finding.summary();
    Judgement.Standing standing = judgement.standing(finding);
    return new TestCase(
        SUITE + "." + finding.rule(),
        Judgement.title(finding) + " [" + finding.fingerprint() + "]",
        switch (standing) {
          case FAILS -> "failure";
          case UNFINISHED -> "error";
          case TOLERATED, ACCEPTED -> "skipped";
        },
        switch (standing) {
          case FAILS, UNFINISHED -> message;
          case TOLERATED -> "Below --fail-on. " + message;
          case ACCEPTED -> "Accepted by " + judgement.acceptedBy(finding) + ". " + message;
        },
        judgement.text(finding));
  }

  private static long count(List<TestCase> cases, String element) {
    return cases.stream().filter(each -> each.element().equals(element)).count();
  }

  private static String xml(TestCase test) {
    String start =
        "    <testcase"
            + attribute("classname", test.className())
            + attribute("name", test.name())
            + " time=\"0\"";
    if (test.element().isEmpty()) {
      return start + "/>\n";
    }
    return (start + ">\n      <" + test.element() + attribute("message", test.message()))
        + (test.element().equals("skipped") ? "" : attribute("type", test.className()))
        + (">" + escape(test.text(), "\n") + "</" + test.element() + ">\n    </testcase>\n");
  }

  private static String attribute(String name, Object value) {
    return " " + name + "=\"" + escape(value.toString(), "&#10;") + '"';
  }

  // XML has no way at all to hold most control characters.
  private static String escape(String text, String lineBreak) {
    return text.lines()
        .map(
            line ->
                Printable.of(line)
                    .replace("&", "&amp;")
                    .replace("<", "&lt;")
                    .replace(">", "&gt;")
                    .replace("\"", "&quot;"))
        .collect(Collectors.joining(lineBreak));
  }
}
