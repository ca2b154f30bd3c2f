package org.initwatch.analysis.rules;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.initwatch.event.Frame;
import org.initwatch.finding.Side;
import org.initwatch.model.Place;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.SourceRole;
import org.initwatch.runtime.Stacks;

/** Finds the code that a side of a hazard acts for, where a runtime made the call in its place. */
final class Callsites {
  private static final Pattern WRAPPER =
      Pattern.compile("__(gthread|glibcxx|libcpp).*|([\\w:]+ )?std::.*");

  private Callsites() {}

  /** Without optimisation, every lock of a C++ program is taken in one of these. */
  static boolean isWrapper(String function) {
    return WRAPPER.matcher(function).matches();
  }

  /** Whether the call at a site is really that of a script on the side's stack. */
  static boolean isScripts(Side side, Place site) {
    return Runtimes.actsForScript(site.libraryName())
        && side.stack().stream().anyMatch(Frame::isScript);
  }

  /** Whether the script's innermost work is to import a module, which any script might do. */
  static boolean isImporting(List<Frame> stack) {
    return stack.stream()
        .filter(Frame::isScript)
        .findFirst()
        .filter(Callsites::isImport)
        .isPresent();
  }

  static boolean isImport(Frame frame) {
    return frame.isScript() && Runtimes.roleOfScript(frame) == SourceRole.HIDDEN;
  }

  /** The innermost frame of a script that is no part of its standard library. */
  static Optional<Frame> script(Side side) {
    return side.stack().stream()
        .filter(frame -> frame.isScript() && !Stacks.isSupport(frame))
        .findFirst();
  }

  /** The innermost frame that acts for nobody else. */
  static Optional<Frame> own(List<Frame> stack) {
    return stack.stream()
        .filter(
            frame ->
                !Stacks.isSupport(frame)
                    && !(frame.isNative()
                        && (Runtimes.actsForScript(frame.module())
                            || isWrapper(frame.shown().function()))))
        .findFirst();
  }
}
