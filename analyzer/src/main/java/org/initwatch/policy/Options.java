package org.initwatch.policy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.initwatch.event.Failure;
import org.initwatch.event.Printable;
import org.jspecify.annotations.Nullable;

/** The values that options were given, by their names without {@code --}. */
public record Options(Map<String, String> values, Baseline baseline) {
  private static final Pattern DURATION = Pattern.compile("0*([1-9]\\d{0,8})(ms|s|m|h|)");

  /** The files that can be written beside the text report. */
  public enum Output {
    TEXT,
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

  /** Reads and checks {@code name=value} settings. Of two with one name, the later counts. */
  public static Options parse(List<String> settings) {
    Map<String, String> values = new HashMap<>();
    for (String setting : settings) {
      String name = setting.substring(0, Math.max(0, setting.indexOf('=')));
      String value = setting.substring(setting.indexOf('=') + 1);
      check(
          Option.named(name)
              .orElseThrow(() -> new Failure("there is no option " + Printable.of(setting))),
          value);
      values.put(name, value);
    }
    String baseline = values.get("baseline");
    return new Options(
        values, baseline == null ? Baseline.NONE : BaselineFile.read(Path.of(baseline)));
  }

  private static void check(Option option, String value) {
    if (value.isEmpty()) {
      throw new Failure("--" + option.name() + " needs a value");
    }
    switch (option.takes()) {
      case NOTHING -> oneOf(option.name(), value, List.of("true"));
      case CHOICE -> oneOf(option.name(), value, option.choices());
      case DURATION -> duration(option.name(), value);
      case FOLDER, INPUT_FILE, OUTPUT_FILE, FINGERPRINT -> {}
    }
  }

  public Map<Output, Path> outputs() {
    Map<Output, Path> outputs = new EnumMap<>(Output.class);
    for (Output output : Output.values()) {
      path(output.key()).ifPresent(path -> outputs.put(output, path));
    }
    return outputs;
  }

  public Optional<Path> path(String name) {
    return Optional.ofNullable(values.get(name)).map(Path::of);
  }

  public FailOn failOn() {
    return FailOn.valueOf(values.getOrDefault("fail-on", "deadlock").toUpperCase(Locale.ROOT));
  }

  public @Nullable Duration timeout() {
    String text = values.get("timeout");
    return text == null ? null : duration("timeout", text);
  }

  public @Nullable Duration stallAfter() {
    String text = values.get("stall-after");
    return text == null ? null : duration("stall-after", text);
  }

  public Duration budget() {
    return duration("budget", values.getOrDefault("budget", "10m"));
  }

  public boolean killOnStall() {
    return values.getOrDefault("on-stall", "kill").equals("kill");
  }

  public boolean killOnDeadlock() {
    return values.getOrDefault("on-deadlock", "kill").equals("kill");
  }

  /** Whether a run with nothing worse than hazards is only logged, for a later analysis. */
  public boolean onlyLogsHazards() {
    return "log".equals(values.get("hazards"));
  }

  public boolean requireComplete() {
    return values.containsKey("require-complete");
  }

  private static void oneOf(String name, String value, List<String> allowed) {
    if (!allowed.contains(value)) {
      throw new Failure(
          "--" + name + " takes one of " + String.join(", ", allowed) + ", not '" + value + "'");
    }
  }

  private static Duration duration(String name, String text) {
    Matcher parts = DURATION.matcher(text);
    if (!parts.matches()) {
      throw new Failure(
          "--" + name + " takes a duration such as 90, 90s or 5m, not '" + text + "'");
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
