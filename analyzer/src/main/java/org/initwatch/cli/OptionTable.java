package org.initwatch.cli;

import java.nio.file.Path;
import java.util.Objects;
import org.initwatch.policy.Option;
import org.initwatch.policy.Options;
import picocli.CommandLine;
import picocli.CommandLine.Model.OptionSpec;

/** Gives picocli the options of {@link Option#ALL}, and reads their values back. */
final class OptionTable {
  private OptionTable() {}

  static void addTo(CommandLine line) {
    for (Option option : Option.ALL) {
      for (String name : option.commands()) {
        if (name.equals("agent")) {
          continue;
        }
        Objects.requireNonNull(line.getSubcommands().get(name))
            .getCommandSpec()
            .addOption(specOf(option).required(name.equals("record")).build());
      }
    }
  }

  private static OptionSpec.Builder specOf(Option option) {
    OptionSpec.Builder spec = OptionSpec.builder("--" + option.name()).description(option.help());
    return switch (option.takes()) {
      case NOTHING -> spec.type(boolean.class);
      case FOLDER, INPUT_FILE, OUTPUT_FILE -> spec.type(Path.class).paramLabel(option.label());
      case DURATION, FINGERPRINT -> spec.type(String.class).paramLabel(option.label());
      case CHOICE ->
          spec.type(String.class).paramLabel(option.label()).completionCandidates(option.choices());
    };
  }

  static Options parse(CommandLine command) {
    return Options.parse(
        command.getParseResult().matchedOptions().stream()
            .map(given -> given.longestName().substring(2) + "=" + given.<Object>getValue())
            .toList());
  }
}
