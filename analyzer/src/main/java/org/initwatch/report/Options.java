package org.initwatch.report;

import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.initwatch.event.Failure;
import org.initwatch.event.Printable;
import org.jspecify.annotations.Nullable;

/** The options that every analysing command shares. */
public record Options(
    Map<Output, Path> outputs,
    FailOn failOn,
    Baseline baseline,
    @Nullable Duration timeout,
    boolean killOnDeadlock,
    boolean requireComplete) {
  private static final Pattern DURATION = Pattern.compile("0*([1-9]\\d{0,8})(ms|s|m|h|)");

  /** The files that can be written beside the text report. */
  public enum Output {
    JSON,
    JUNIT,
    SARIF,
    HTML,
    TRACE,
    WRITE_BASELINE;

    /** The option's name, without {@code --}. */
    public String key() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** The mildest finding that fails the run. */
  public enum FailOn {
    DEADLOCK,
    HAZARD,
    NEVER
  }

  /** Reads {@code key=value} settings, whose keys are the options' names without {@code --}. */
  public static Options parse(List<String> settings) {
    Map<Output, Path> outputs = new EnumMap<>(Output.class);
    FailOn failOn = FailOn.DEADLOCK;
    Baseline baseline = Baseline.NONE;
    Duration timeout = null;
    boolean kill = true;
    boolean requireComplete = false;
    for (String setting : settings) {
      String key = setting.substring(0, Math.max(0, setting.indexOf('=')));
      String value = setting.substring(setting.indexOf('=') + 1);
      if (value.isEmpty()) {
        throw new Failure("--" + key + " needs a value");
      }
      switch (key) {
        case "baseline" -> baseline = BaselineFile.read(Path.of(value));
        case "fail-on" ->
            failOn =
                FailOn.valueOf(
                    oneOf(key, value, "deadlock", "hazard", "never").toUpperCase(Locale.ROOT));
        case "on-deadlock" -> kill = oneOf(key, value, "kill", "keep").equals("kill");
        case "require-complete" -> requireComplete = oneOf(key, value, "true").equals("true");
        case "timeout" -> timeout = duration(value);
        default -> outputs.put(output(key, setting), Path.of(value));
      }
    }
    return new Options(outputs, failOn, baseline, timeout, kill, requireComplete);
  }

  private static Output output(String key, String setting) {
    for (Output output : Output.values()) {
      if (output.key().equals(key)) {
        return output;
      }
    }
    throw new Failure("there is no option " + Printable.of(setting));
  }

  private static String oneOf(String key, String value, String... allowed) {
    if (!List.of(allowed).contains(value)) {
      throw new Failure(
          "--" + key + " takes one of " + String.join(", ", allowed) + ", not '" + value + "'");
    }
    return value;
  }

  private static Duration duration(String text) {
    Matcher parts = DURATION.matcher(text);
    if (!parts.matches()) {
      throw new Failure("--timeout takes a duration such as 90, 90s or 5m, not '" + text + "'");
    }
    long count = Long.parseLong(parts.group(1));
    return switch (parts.group(2)) {
      case "ms" -> Duration.ofMillis(count);
      case "m" -> Duration.ofMinutes(count);
      case "h" -> Duration.ofHours(count);
      default -> Duration.ofSeconds(count);
    };
  }
}
