package org.initwatch.report.text;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Divides a text into rows of a given width. No character is lost but the space at a break. */
final class Rows {
  /** Where a long word may be divided, best first: at a name's parts, and then at its words. */
  private static final List<Pattern> JOINTS =
      List.of(
          Pattern.compile("(?<=[^.])(?=[.$(<])|(?<=::|/)"),
          Pattern.compile("(?<=[-_])|(?<=\\p{Ll})(?=\\p{Lu})"));

  private Rows() {}

  /** A word that is longer than the width sticks out. */
  static List<String> ofWholeWords(String text, int width) {
    List<String> rows = new ArrayList<>();
    String rest = text;
    for (int cut; rest.length() > width && (cut = gapNear(rest, width)) > 0; ) {
      rows.add(rest.substring(0, cut));
      rest = rest.substring(cut + 1);
    }
    rows.add(rest);
    return rows;
  }

  /** A word that is longer than the width is divided. */
  static List<String> within(String text, int width) {
    List<String> rows = new ArrayList<>();
    String rest = text;
    while (rest.length() > width) {
      int gap = rest.lastIndexOf(' ', width);
      int cut = gap > 0 ? gap : jointNear(rest, width);
      rows.add(rest.substring(0, cut));
      rest = rest.substring(gap > 0 ? cut + 1 : cut);
    }
    rows.add(rest);
    return rows;
  }

  /** The last space that fits, or else the one after a word that does not. */
  private static int gapNear(String text, int width) {
    int before = text.lastIndexOf(' ', width);
    return before > 0 ? before : text.indexOf(' ', width);
  }

  private static int jointNear(String word, int width) {
    for (Pattern joint : JOINTS) {
      int last =
          joint
              .matcher(word)
              .results()
              .mapToInt(found -> found.start())
              .takeWhile(at -> at <= width)
              .max()
              .orElse(0);
      if (last > width / 3) {
        return last;
      }
    }
    return Character.isLowSurrogate(word.charAt(width)) ? width - 1 : width;
  }

  /** At least one space follows the text. */
  static String pad(String text, int width) {
    return text + " ".repeat(Math.max(1, width - text.length()));
  }
}
