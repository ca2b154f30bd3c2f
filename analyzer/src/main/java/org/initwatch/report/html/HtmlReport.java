package org.initwatch.report.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.initwatch.analysis.Analysis;
import org.initwatch.policy.Judgement;
import org.initwatch.report.ci.JsonReport;

/** One page that needs nothing else. Names reach it only as JSON strings or as escaped text. */
public final class HtmlReport {
  private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

  /** Joined into one script, so each may use those before it. */
  private static final List<String> SCRIPTS =
      List.of(
          "dom",
          "data",
          "arrows",
          "findings",
          "ranks",
          "painter",
          "timeline",
          "controls",
          "slowest",
          "stacks",
          "libraries",
          "page");

  private HtmlReport() {}

  public static String of(Judgement judgement) throws IOException {
    Analysis analysis = judgement.analysis();
    Sheets sheets = new Sheets(analysis);
    StringBuilder script = new StringBuilder();
    for (String name : SCRIPTS) {
      script.append(resource(name + ".js"));
    }
    Map<String, String> parts =
        Map.of(
            "verdict", analysis.verdict().word(),
            "style", resource("page.css"),
            "text", escaped(BugReport.of(analysis, sheets)),
            "report", inScript(JsonReport.of(judgement)),
            "history", inScript(HtmlHistory.of(analysis, sheets)),
            "script", script.toString());
    // In one pass, so that a name that looks like a slot stays a name.
    return SLOT.matcher(resource("page.html"))
        .replaceAll(slot -> Matcher.quoteReplacement(parts.getOrDefault(slot.group(1), "")));
  }

  private static String escaped(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;");
  }

  // Entities are not decoded in a script element, and "</script" or "<!--" would end or derail it.
  private static String inScript(String json) {
    return json.replace("<", "\\u003c");
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = HtmlReport.class.getResourceAsStream(name)) {
      return new String(Objects.requireNonNull(in, name).readAllBytes(), UTF_8);
    }
  }
}
