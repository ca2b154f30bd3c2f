package org.initwatch.policy;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.initwatch.event.Failure;
import org.initwatch.event.Printable;
import org.initwatch.finding.Finding;
import org.initwatch.finding.RuleId;

/** Reads and writes a {@link Baseline}. */
public final class BaselineFile {
  static final int SIZE_LIMIT = 4 << 20;

  private static final int QUOTE_LIMIT = 60;
  private static final List<String> HEADER =
      List.of(
          "# Findings that initwatch accepts. A line is a fingerprint, or a rule and a library",
          "# pattern such as: lock-order libvendor*.so",
          "");

  // Editors and web pages leave spaces that cannot be seen, byte order marks, and DOS's end mark.
  private static final Pattern WORD = Pattern.compile("[^\\s\\p{Z}\\p{Cf}\\x1a]+");
  private static final Pattern FINGERPRINT = Pattern.compile("[0-9a-f]{12}");

  private BaselineFile() {}

  static Baseline read(Path file) {
    String name = Printable.of(file.toString());
    try (InputStream in = Files.newInputStream(file)) {
      return parse(name, in.readNBytes(SIZE_LIMIT + 1));
    } catch (IOException e) {
      throw new Failure("cannot read --baseline " + name, e);
    }
  }

  static Baseline parse(String name, byte[] bytes) {
    if (bytes.length > SIZE_LIMIT) {
      throw new Failure(name + " is larger than 4 MiB, the limit for a baseline");
    }
    List<String> lines = new String(bytes, isUtf16(bytes) ? UTF_16 : UTF_8).lines().toList();
    List<Baseline.Entry> entries = new ArrayList<>();
    for (int number = 1; number <= lines.size(); number++) {
      String code = lines.get(number - 1).split("#", 2)[0];
      List<String> words = WORD.matcher(code).results().limit(3).map(MatchResult::group).toList();
      // Without its mark, UTF-16 would otherwise pass as long as every line has a comment sign.
      String problem =
          lines.get(number - 1).indexOf('\0') >= 0
              ? "this is not UTF-8 text. Save the file as UTF-8"
              : words.isEmpty() ? "" : problemWith(words);
      if (!problem.isEmpty()) {
        throw new Failure(name + ", line " + number + ": " + problem + ".");
      }
      if (words.size() == 1) {
        entries.add(new Baseline.ByFingerprint(number, lowerCase(words.get(0))));
      } else if (words.size() == 2) {
        entries.add(new Baseline.ByLibrary(number, lowerCase(words.get(0)), words.get(1)));
      }
    }
    return new Baseline(name, lines, List.copyOf(entries));
  }

  private static boolean isUtf16(byte[] bytes) {
    int mark = bytes.length < 2 ? 0 : (bytes[0] & 0xff) << 8 | (bytes[1] & 0xff);
    return mark == 0xfeff || mark == 0xfffe;
  }

  private static String problemWith(List<String> words) {
    String first = lowerCase(words.get(0));
    if (words.stream().anyMatch(word -> word.indexOf('\ufffd') >= 0)) {
      return "this is not UTF-8 text. Save the file as UTF-8";
    }
    if (first.matches("[<=>|]{7}")) {
      return "a merge conflict is unresolved";
    }
    if (FINGERPRINT.matcher(first).matches()) {
      return words.size() == 1
          ? ""
          : quote(words.get(1)) + " follows the fingerprint. Put # before a comment";
    }
    if (first.equals(RuleId.STALL.id())) {
      return "a stall cannot be accepted. Raise --timeout instead";
    }
    if (first.equals(Baseline.ANY_RULE) || RuleId.byId(first).isPresent()) {
      return words.size() == 1
          ? "the rule needs a library pattern after it, such as '" + first + " libfoo*'"
          : words.size() == 2
              ? problemWithGlob(words.get(1))
              : quote(words.get(2))
                  + " follows the pattern. Give each pattern a line, and put # before a comment";
    }
    return first.matches("[0-9a-f]+")
        ? "a fingerprint has 12 hexadecimal digits, and " + quote(first) + " has " + first.length()
        : quote(words.get(0))
            + " is neither a fingerprint (12 hexadecimal digits) nor a rule"
            + " (initwatch explain lists them)";
  }

  private static String problemWithGlob(String glob) {
    if (glob.contains("/")) {
      return quote(glob) + " has a folder in it. Patterns match file names alone";
    }
    return glob.chars().anyMatch(character -> "[]{},;\"'\u201c\u201d".indexOf(character) >= 0)
        ? quote(glob) + " is not a pattern. Write one name, unquoted, with * and ? as wildcards"
        : "";
  }

  private static String quote(String word) {
    return "'"
        + Printable.of(word.length() > QUOTE_LIMIT ? word.substring(0, QUOTE_LIMIT) + "..." : word)
        + "'";
  }

  private static String lowerCase(String word) {
    return word.toLowerCase(Locale.ROOT);
  }

  /** The old baseline's lines as they are, and then a line for each finding that it lacks. */
  public static String extend(Baseline old, List<Finding> findings) {
    Stream<String> added =
        findings.stream()
            .filter(finding -> Baseline.canAccept(finding) && old.entryFor(finding).isEmpty())
            .sorted(
                Comparator.comparing((Finding finding) -> finding.rule().id())
                    .thenComparing(Finding::fingerprint))
            .map(BaselineFile::line)
            .distinct();
    return Stream.concat((old.lines().isEmpty() ? HEADER : old.lines()).stream(), added)
        .collect(Collectors.joining("\n", "", "\n"));
  }

  // No thread id, path or order of arrival, so that writing it again changes nothing.
  private static String line(Finding finding) {
    return finding.fingerprint()
        + "  # "
        + finding.rule().id()
        + ": "
        + Printable.of(String.join(", ", finding.participants().stream().sorted().toList()));
  }
}
