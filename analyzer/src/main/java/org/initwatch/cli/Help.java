package org.initwatch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.initwatch.finding.RuleId;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** What the command line says about itself: help, completion, and the answer to a mistake. */
public final class Help {
  /** Most used first; picocli would sort them by name. */
  private static final List<String> ORDER =
      List.of(
          "run",
          "prove",
          "attach",
          "record",
          "analyze",
          "timeline",
          "libs",
          "diff",
          "explain",
          "demo",
          "doctor",
          "path");

  private static final String EXAMPLES =
      """

      Examples:
        initwatch demo
        initwatch run -- python -c "import torch"
        initwatch prove --junit hangs.xml -- mvn verify
        initwatch attach 4121
        mpirun -n 4 initwatch run --log logs -- ./app; initwatch analyze --html job.html logs

      Exit status: 66 a finding, 124 --timeout passed, 125 initwatch itself failed, 126 or 127 the
      command could not be run. Otherwise the command's own.""";

  /** Completes a rule's name. */
  static final class RuleNames implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Arrays.stream(RuleId.values()).map(RuleId::id).iterator();
    }
  }

  /** Completes the argument of {@code path}. */
  static final class Parts implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return List.of("agent", "shim").iterator();
    }
  }

  private Help() {}

  static void arrange(CommandLine line) {
    line.getCommandSpec().usageMessage().footer(EXAMPLES.lines().toArray(String[]::new));
    line.getHelpSectionMap()
        .put(CommandLine.Model.UsageMessageSpec.SECTION_KEY_COMMAND_LIST, Help::commandList);
  }

  private static String commandList(CommandLine.Help help) {
    Map<String, CommandLine.Help> ordered = new LinkedHashMap<>();
    help.subcommands().keySet().stream()
        .sorted(
            Comparator.comparingInt(name -> Math.floorMod(ORDER.indexOf(name), ORDER.size() + 1)))
        .forEach(name -> ordered.put(name, help.subcommands().get(name)));
    return help.commandList(ordered);
  }

  /** A script for bash and zsh. */
  static String completion(CommandLine line) throws IOException {
    try (InputStream rest = Help.class.getResourceAsStream("after-dashes.bash")) {
      return AutoComplete.bash("initwatch", line)
          + new String(Objects.requireNonNull(rest).readAllBytes(), UTF_8);
    }
  }

  static String explain(ParameterException mistake) {
    CommandLine line = mistake.getCommandLine();
    String help = " See " + line.getCommandSpec().qualifiedName() + " --help.";
    if (line.getParent() != null
        || !(mistake instanceof UnmatchedArgumentException unmatched)
        || unmatched.isUnknownOption()) {
      return Objects.requireNonNullElse(mistake.getMessage(), "wrong usage") + "." + help;
    }
    String word = unmatched.getUnmatched().get(0);
    String start = word.substring(0, Math.min(3, word.length()));
    return "there is no command '"
        + word
        + "'. "
        + line.getSubcommands().keySet().stream()
            .filter(name -> name.startsWith(start))
            .findFirst()
            .map(name -> "Did you mean " + name + "?")
            .orElse("To watch a program: initwatch run -- " + word + ".")
        + help;
  }
}
