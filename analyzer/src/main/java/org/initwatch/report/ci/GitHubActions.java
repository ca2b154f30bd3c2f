package org.initwatch.report.ci;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.initwatch.event.Event;
import org.initwatch.event.Printable;
import org.initwatch.explain.Headlines;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Step;
import org.initwatch.policy.Baseline;
import org.initwatch.policy.Judgement;
import org.initwatch.report.text.TextReport;

/** Annotations and the step summary. */
public final class GitHubActions {
  /** GitHub drops the whole summary of a step that writes more. */
  private static final int SUMMARY_LIMIT = 1 << 20;

  private static final String NO_ROOM = "\ninitwatch has more findings in the step's log.\n";

  private final Judgement judgement;
  private final List<Event.Gap> gaps;
  private final Map<String, String> environment;

  public GitHubActions(Judgement judgement, List<Event.Gap> gaps, Map<String, String> environment) {
    this.judgement = judgement;
    this.gaps = gaps;
    this.environment = environment;
  }

  public static boolean isRunning(Map<String, String> environment) {
    return "true".equals(environment.get("GITHUB_ACTIONS"));
  }

  /** Keeps the runner from obeying a name, such as a thread's, that reads as a command. */
  public static String inert(String text) {
    return text.replaceAll("(?mU)^(\\h*)::", "$1\\\\x3a:").replace("##[", "#\\x23[");
  }

  public String annotations() {
    Sources sources = Sources.of(environment);
    StringBuilder commands = new StringBuilder();
    for (Finding finding : judgement.analysis().findings()) {
      if (judgement.standing(finding) != Judgement.Standing.ACCEPTED) {
        Step step = sources.bestStep(finding).orElse(null);
        commands.append(
            command(
                judgement.isError(finding) ? "error" : "warning",
                step == null ? "" : sources.path(step.file()),
                step == null ? 0 : step.line(),
                Headlines.title(finding),
                Headlines.brief(finding)));
      }
    }
    for (Baseline.Entry entry : judgement.unmatchedEntries()) {
      commands.append(
          command(
              "notice",
              sources.path(judgement.options().baseline().name()),
              entry.line(),
              "unused baseline entry",
              judgement.describeUnmatched(entry)));
    }
    for (Event.Gap gap : gaps) {
      commands.append(command("warning", "", 0, "incomplete", Headlines.describe(gap)));
    }
    return commands.toString();
  }

  private static String command(String level, String file, int line, String title, String text) {
    return "::"
        + level
        + (file.isEmpty() ? " " : " file=" + property(file) + ",")
        + (line > 0 ? "line=" + line + "," : "")
        + ("title=" + property("initwatch: " + title) + "::" + data(text) + "\n");
  }

  private static String data(String text) {
    return inert(text).replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A");
  }

  private static String property(String text) {
    return data(text).replace(":", "%3A").replace(",", "%2C");
  }

  /** Adds what the summary does not say yet: several runs may share a step. */
  public void appendSummary() throws IOException {
    String name = environment.getOrDefault("GITHUB_STEP_SUMMARY", "");
    List<String> sections = sections();
    if (name.isEmpty() || sections.isEmpty()) {
      return;
    }
    Path file = Path.of(name);
    long room = SUMMARY_LIMIT - NO_ROOM.length() - (Files.exists(file) ? Files.size(file) : 0);
    if (room < 0) {
      return;
    }
    String before = Files.isRegularFile(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
    StringBuilder added = new StringBuilder();
    for (String section : sections) {
      if (!before.contains(section)) {
        room -= section.getBytes(UTF_8).length;
        added.append(room < 0 ? NO_ROOM : section);
        if (room < 0) {
          break;
        }
      }
    }
    Files.write(file, added.toString().getBytes(UTF_8), CREATE, APPEND);
  }

  private List<String> sections() {
    List<String> sections = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (Finding finding : judgement.analysis().findings()) {
      if (judgement.standing(finding) == Judgement.Standing.ACCEPTED) {
        notes.add(judgement.describeAccepted(finding));
      } else {
        sections.add(
            section(
                finding.severity().word() + " " + finding.rule().id(),
                TextReport.of(finding, judgement.analysis())));
      }
    }
    judgement.unmatchedEntries().forEach(entry -> notes.add(judgement.describeUnmatched(entry)));
    gaps.forEach(gap -> notes.add(Headlines.describe(gap)));
    if (!notes.isEmpty()) {
      sections.add(section("notes", String.join("\n", notes)));
    }
    return sections;
  }

  // Names go only in a block of HTML, where Markdown means nothing and three characters are
  // special.
  private static String section(String heading, String text) {
    return text.strip()
        .lines()
        .map(
            line ->
                Printable.of(line).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))
        .collect(
            Collectors.joining("\n", "\n### initwatch: " + heading + "\n\n<pre>\n", "\n</pre>\n"));
  }
}
