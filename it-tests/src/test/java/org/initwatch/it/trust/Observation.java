package org.initwatch.it.trust;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** What one run of a unit gave, without anything that initwatch printed. */
record Observation(int status, String out, String err, Map<String, String> tests) {
  static final String PASSED = "passed";
  static final String FAILED = "failed";
  static final String SKIPPED = "skipped";

  private static final String STATUS = "status";
  private static final String TEST = "test ";
  private static final Pattern NUMBER = Pattern.compile("0x\\p{XDigit}+|\\d+");

  /**
   * Everything that is compared, by name. Output is there three times, each coarser than the last,
   * so that one address in it does not take the rest out of the comparison.
   */
  Map<String, String> aspects() {
    Map<String, String> aspects = new TreeMap<>();
    aspects.put(STATUS, Integer.toString(status));
    tests.forEach((name, result) -> aspects.put(TEST + name, result));
    Map.of("stdout", out, "stderr", err)
        .forEach(
            (stream, text) -> {
              String words = NUMBER.matcher(text).replaceAll("#");
              aspects.put(stream, text);
              aspects.put(stream + " without numbers", words);
              aspects.put(
                  stream + " without numbers or order",
                  words.lines().distinct().sorted().collect(joining("\n")));
            });
    return aspects;
  }

  /** Whether the aspect is a status or a test's result, as opposed to output. */
  static boolean isResult(String aspect) {
    return aspect.equals(STATUS) || aspect.startsWith(TEST);
  }

  /** A program counts as one test. */
  long ran() {
    return tests.isEmpty() ? 1 : tests.values().stream().filter(r -> !r.equals(SKIPPED)).count();
  }

  long passed() {
    if (tests.isEmpty()) {
      return status == 0 ? 1 : 0;
    }
    return tests.values().stream().filter(PASSED::equals).count();
  }
}
