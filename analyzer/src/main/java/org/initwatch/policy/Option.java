package org.initwatch.policy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.initwatch.event.Failure;

/**
 * An option of the commands that watch or analyse. {@code options.def} defines them all, for the
 * launcher too.
 *
 * @param commands those that take it
 * @param label stands for its value in the help
 * @param choices its possible values, if it is a choice
 */
public record Option(
    String name,
    Takes takes,
    List<String> commands,
    String label,
    List<String> choices,
    String help) {

  private static final Pattern DEFINITION =
      Pattern.compile(
          "^OPTION\\(\"(.*?)\", (\\w+), \"(.*?)\", \"(.*?)\", \"(.*?)\",\\s+\"(.*?)\"\\)",
          Pattern.MULTILINE);

  public static final List<Option> ALL = read();

  /** What follows an option. */
  public enum Takes {
    NOTHING,
    FOLDER,
    INPUT_FILE,
    OUTPUT_FILE,
    DURATION,
    CHOICE,
    FINGERPRINT
  }

  private static List<Option> read() {
    try (InputStream in = Option.class.getResourceAsStream("options.def")) {
      Matcher line =
          DEFINITION.matcher(new String(Objects.requireNonNull(in).readAllBytes(), UTF_8));
      List<Option> options = new ArrayList<>();
      while (line.find()) {
        options.add(
            new Option(
                line.group(1),
                Takes.valueOf(line.group(2)),
                List.of(line.group(3).split(" ", -1)),
                line.group(4),
                List.of(line.group(5).split("\\|", -1)),
                line.group(6)));
      }
      return List.copyOf(options);
    } catch (IOException e) {
      throw new Failure("cannot read the list of options", e);
    }
  }

  static Optional<Option> named(String name) {
    return ALL.stream().filter(option -> option.name.equals(name)).findFirst();
  }
}
