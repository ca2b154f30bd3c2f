package org.initwatch.it.trust;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * One command to compare. Each run starts in the same empty folder.
 *
 * @param steady removes from the output what is known to differ between two plain runs
 */
record Unit(String name, List<String> command, UnaryOperator<String> steady, Tests tests) {
  /** Reads the result of each test in a suite, by the test's name. A program has none. */
  interface Tests {
    Map<String, String> read(String out, Path folder) throws IOException;
  }

  static Unit program(String name, String... command) {
    return program(name, List.of(command));
  }

  static Unit program(String name, List<String> command) {
    return new Unit(name, command, UnaryOperator.identity(), (out, folder) -> Map.of());
  }

  /** A script that stops at the first command that fails. The arguments are its $1 and so on. */
  static Unit script(String name, String script, Path... arguments) {
    List<String> command = new ArrayList<>();
    command.addAll(List.of("bash", "-e", "-o", "pipefail", "-c", script, name));
    for (Path argument : arguments) {
      command.add(argument.toString());
    }
    return program(name, command);
  }

  /** Leaves out of the comparison whatever matches. */
  Unit ignoring(String regex) {
    return steadiedBy(text -> text.replaceAll(regex, ""));
  }

  Unit steadiedBy(UnaryOperator<String> next) {
    return new Unit(name, command, text -> next.apply(steady.apply(text)), tests);
  }

  Unit withTests(Tests reader) {
    return new Unit(name, command, steady, reader);
  }
}
