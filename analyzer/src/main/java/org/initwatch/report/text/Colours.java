package org.initwatch.report.text;

import java.util.List;
import java.util.regex.Pattern;

/** Colours finished text, so that the layout is the same with and without. */
public final class Colours {
  private static final String BOLD = "1";
  private static final String DIM = "2";
  private static final String RED = "1;31";
  private static final String GREEN = "1;32";
  private static final String YELLOW = "1;33";

  private static final List<Highlight> HIGHLIGHTS =
      List.of(
          highlight("(?<=^initwatch: )(DEADLOCK|CRASH) \\S+|^FAIL\\b", RED),
          highlight("(?<=^initwatch: )((STALL|HAZARD) \\S+|NOTE|not seen:)|^note\\b", YELLOW),
          highlight("(?<=^initwatch: )clean$|^ok\\b|^(Fix|Try now)(?=  )", GREEN),
          highlight("(?<=^ )(\\+->|\\+--|\\|)(?= )", RED),
          highlight("<- (break the cycle here|fix this)$", YELLOW),
          highlight(
              "^(Test|Ranks|Links|Trigger|Why|OMPT|Evidence)(?=  )|^Ruled out|^Thread \".*?\" \\(\\d+\\)",
              BOLD),
          highlight("\\([^\\s()]+:\\d+\\)", DIM));

  private record Highlight(Pattern pattern, String style) {}

  private Colours() {}

  private static Highlight highlight(String pattern, String style) {
    return new Highlight(Pattern.compile(pattern, Pattern.MULTILINE), style);
  }

  public static String paint(String text) {
    String painted = text;
    for (Highlight highlight : HIGHLIGHTS) {
      painted =
          highlight.pattern.matcher(painted).replaceAll("\033[" + highlight.style + "m$0\033[0m");
    }
    return painted;
  }
}
