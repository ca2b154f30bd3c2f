package org.initwatch.report.ci;

import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import org.initwatch.event.Printable;
import org.initwatch.explain.Headlines;
import org.initwatch.explain.Summaries;
import org.initwatch.finding.Finding;
import org.initwatch.policy.Baseline;
import org.initwatch.policy.Judgement;
import org.initwatch.report.text.TextReport;

/** JUnit XML, in Surefire's dialect: a test case for each finding. */
public final class JUnitReport {
  private static final String SUITE = "initwatch";

  /** {@code element} is failure, error or skipped, or empty for a case that passed. */
  private record TestCase(
      String className, String name, String element, String message, String text) {}

  private final XMLStreamWriter xml;
  private final List<TestCase> cases;

  private JUnitReport(XMLStreamWriter xml, List<TestCase> cases) {
    this.xml = xml;
    this.cases = cases;
  }

  public static String of(Judgement judgement) throws IOException {
    StringWriter text = new StringWriter();
    try {
      XMLStreamWriter xml = XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(text);
      new JUnitReport(xml, casesOf(judgement)).write();
      xml.close();
    } catch (XMLStreamException e) {
      throw new IOException(e);
    }
    return text + "\n";
  }

  private static List<TestCase> casesOf(Judgement judgement) {
    List<TestCase> cases = new ArrayList<>();
    judgement.analysis().findings().forEach(finding -> cases.add(testCase(judgement, finding)));
    List<String> gaps = judgement.analysis().gaps().stream().map(Headlines::describe).toList();
    if (!gaps.isEmpty()) {
      cases.add(new TestCase(SUITE, "everything was seen", "skipped", String.join("; ", gaps), ""));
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
    return cases;
  }

  private static TestCase testCase(Judgement judgement, Finding finding) {
    String test = finding.origins().get(0).test();
    String message = (test.isEmpty() ? "" : "In " + test + ": ") + Summaries.of(finding);
    Judgement.Standing standing = judgement.standing(finding);
    return new TestCase(
        SUITE + "." + finding.rule().id(),
        Headlines.title(finding) + " [" + finding.fingerprint() + "]",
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
        TextReport.of(finding, judgement.analysis()));
  }

  private void write() throws XMLStreamException {
    xml.writeStartDocument("UTF-8", "1.0");
    start(0, "testsuites");
    counts();
    start(1, "testsuite");
    counts();
    attribute("skipped", count("skipped"));
    attribute("time", 0);
    for (TestCase test : cases) {
      write(test);
    }
    end(1);
    end(0);
    xml.flush();
  }

  private void counts() throws XMLStreamException {
    attribute("name", SUITE);
    attribute("tests", cases.size());
    attribute("failures", count("failure"));
    attribute("errors", count("error"));
  }

  private long count(String element) {
    return cases.stream().filter(each -> each.element().equals(element)).count();
  }

  private void write(TestCase test) throws XMLStreamException {
    start(2, "testcase");
    attribute("classname", test.className());
    attribute("name", test.name());
    attribute("time", 0);
    if (test.element().isEmpty()) {
      xml.writeEndElement();
      return;
    }
    start(3, test.element());
    attribute("message", test.message());
    if (!test.element().equals("skipped")) {
      attribute("type", test.className());
    }
    xml.writeCharacters(test.text().lines().map(Printable::of).collect(Collectors.joining("\n")));
    xml.writeEndElement();
    end(2);
  }

  private void start(int depth, String name) throws XMLStreamException {
    xml.writeCharacters("\n" + "  ".repeat(depth));
    xml.writeStartElement(name);
  }

  private void end(int depth) throws XMLStreamException {
    xml.writeCharacters("\n" + "  ".repeat(depth));
    xml.writeEndElement();
  }

  // XML has no way at all to hold most control characters.
  private void attribute(String name, Object value) throws XMLStreamException {
    xml.writeAttribute(name, Printable.of(value.toString()));
  }
}
