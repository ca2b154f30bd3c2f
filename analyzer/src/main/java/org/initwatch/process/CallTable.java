package org.initwatch.process;

import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.initwatch.process.SystemCall.Kind;
import org.jspecify.annotations.Nullable;

/** An architecture's numbers for the system calls that the probes and reports have use for. */
public final class CallTable {
  private static final Map<String, Kind> KINDS =
      Map.of(
          "close", Kind.CLOSE,
          "sched_yield", Kind.YIELD,
          "pause", Kind.PAUSE,
          "sigsuspend", Kind.PAUSE,
          "sigtimedwait", Kind.AWAIT_SIGNAL,
          "futex", Kind.FUTEX,
          "get_robust_list", Kind.GET_ROBUST_LIST);

  private final Map<Long, String> names;

  /** From text that has each number before its name. */
  public CallTable(String text) {
    names =
        Pattern.compile("(\\d+) (\\w+)")
            .matcher(text)
            .results()
            .collect(
                Collectors.toMap(entry -> Long.valueOf(entry.group(1)), entry -> entry.group(2)));
  }

  @Nullable String nameOf(long number) {
    return names.get(number);
  }

  Kind kindOf(long number) {
    return number < 0 ? Kind.NONE : KINDS.getOrDefault(names.getOrDefault(number, ""), Kind.OTHER);
  }

  long numberOf(Kind kind) {
    return names.keySet().stream()
        .filter(number -> kindOf(number) == kind)
        .min(Long::compare)
        .orElseThrow();
  }
}
