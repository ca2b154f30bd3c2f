package org.initwatch.report.html;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A logged command as a shell would read it back. */
final class CommandLine {
  /** What the launcher keeps of a command. */
  private static final int WORD_LIMIT = 64;

  private static final int WORD_BYTES = 400;

  private static final Pattern PLAIN_WORD = Pattern.compile("[\\w@%+=:,./-]+");

  /** How a log has a byte that is not safe to show. No other byte is ever written so. */
  private static final Pattern ESCAPE =
      Pattern.compile("\\\\x([01]\\p{XDigit}|7f|[89a-f]\\p{XDigit})");

  private CommandLine() {}

  static String of(List<String> words) {
    return words.stream().map(CommandLine::quoted).collect(Collectors.joining(" "));
  }

  static boolean mayBeCut(List<String> words) {
    return words.size() >= WORD_LIMIT
        || words.stream()
            .anyMatch(
                word -> ESCAPE.matcher(word).replaceAll(".").getBytes(UTF_8).length >= WORD_BYTES);
  }

  /** Lines stay lines. Other control characters take the form that bash and zsh have for them. */
  static String quoted(String word) {
    if (PLAIN_WORD.matcher(word).matches()) {
      return word;
    }
    String inside =
        ESCAPE
            .matcher(word.replace("'", "'\\''"))
            .replaceAll(
                escape ->
                    switch (escape.group(1)) {
                      case "0a" -> "\n";
                      case "09" -> "\t";
                      default -> Matcher.quoteReplacement("'$'" + escape.group() + "''");
                    });
    return "'" + inside + "'";
  }
}
