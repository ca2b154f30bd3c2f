package org.initwatch.analysis.story;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.initwatch.event.Activity;
import org.initwatch.event.Frame;
import org.initwatch.event.Hold;
import org.initwatch.event.Language;
import org.initwatch.event.Resource;
import org.initwatch.model.Library;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.runtime.FunctionRole;
import org.initwatch.runtime.Runtimes;

/** Finds the line of a story at which its thread took something. */
final class HoldSites {
  private final ProcessImage process;
  private final List<Frame> frames;
  private final List<Line> lines;

  HoldSites(ProcessImage process, List<Frame> frames, List<Line> lines) {
    this.process = process;
    this.frames = frames;
    this.lines = lines;
  }

  /** Empty if the code that took it has returned. */
  Optional<Line> lineThatTook(Hold hold) {
    int script = Line.lastIndexOf(lines, Line::isScript);
    if (hold.resource().kind() == Resource.Kind.INTERPRETER_LOCK && script >= 0) {
      return Optional.of(lines.get(script));
    }
    if (hold.resource().language() == Language.PYTHON && hold.site() == 0) {
      return Optional.empty();
    }
    if (hold.resource().isTakenByManagedCode()) {
      return byPlaceOnStack(hold.site());
    }
    if (hold.resource() == Resource.RUNTIME_START) {
      return callerOfTool();
    }
    return guesses(hold).stream().flatMap(guess -> lines.stream().filter(guess)).findFirst();
  }

  // The place may be in a support class, which has no line.
  private Optional<Line> byPlaceOnStack(long stack) {
    Stream<Line> around =
        lines.stream()
            .filter(
                line ->
                    line.segment != null
                        && !line.segment.entry().isNative()
                        && line.segment.entry().stack() >= stack);
    return stack == 0 ? around.findFirst() : around.reduce((outer, inner) -> inner);
  }

  private Optional<Line> callerOfTool() {
    int tool =
        Line.indexOf(
            lines,
            line ->
                line.is(Activity::isToolStart)
                    || Runtimes.roleOf(line.function) == FunctionRole.FORWARDED_ENTRY);
    return tool > 0 ? Optional.of(lines.get(tool - 1)) : Optional.empty();
  }

  /** Surest first. */
  private List<Predicate<Line>> guesses(Hold hold) {
    Place site = process.place(hold.site());
    Library library = site.library();
    Predicate<Line> inLibrary =
        line ->
            line.segment != null && library != null && line.segment.module().equals(library.path());
    List<Predicate<Line>> guesses = new ArrayList<>();
    if (hold.resource() == Resource.LOADER_LIST_LOCK) {
      guesses.add(this::walksLibraries);
      guesses.add(inLibrary);
    }
    if (hold.resource().isLoaderLock()) {
      guesses.add(line -> line.is(activity -> activity.isLoad() || activity == Activity.DLCLOSE));
      guesses.add(line -> line.calls().usesLoader());
    }
    guesses.add(inLibrary.and(line -> hasPassed(line, site)));
    guesses.add(inLibrary);
    return guesses;
  }

  private boolean hasPassed(Line line, Place site) {
    return line.framesIn(frames).stream()
        .anyMatch(
            frame ->
                frame.functionOffset() <= site.offset() && site.offset() <= frame.offset() + 1);
  }

  // It may do so through support frames, as an exception does.
  private boolean walksLibraries(Line line) {
    int at = line.segment == null ? -1 : line.segment.innermost() - 1;
    for (; at >= 0 && Runtimes.isSupportLibrary(frames.get(at).module()); at--) {
      if (Runtimes.roleOf(frames.get(at).function()) == FunctionRole.WALK_LIBRARIES) {
        return true;
      }
    }
    return line.calls() == FunctionRole.WALK_LIBRARIES;
  }
}
