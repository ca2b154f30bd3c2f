package org.initwatch.report.text;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.initwatch.event.Frame;
import org.initwatch.explain.FrameWords;
import org.initwatch.finding.Finding;
import org.initwatch.model.Names;
import org.initwatch.runtime.Runtimes;
import org.initwatch.runtime.SourceRole;
import org.initwatch.runtime.Stacks;

/** Stacks for people: short names, no machinery, and equal ones once. */
final class StackText {
  private static final int FRAME_LIMIT = 48;
  private static final int SHORT_LIMIT = 8;
  private static final int NAME_LIMIT = 80;
  // Brackets that begin a name or follow a dot are no template's: <module>, Config.<clinit>.
  private static final Pattern INNERMOST_ARGUMENTS =
      Pattern.compile("(?<!operator<?|\\.|^)<[^<>]*>");
  private static final Pattern LOADERS_OWN =
      Pattern.compile(
          "_dl_catch_(exception|error)|_dlerror_run|dl(open|close)_doit|dl_open_worker.*");

  private StackText() {}

  static List<String> of(Finding.Actor actor) {
    return lines(actor, FRAME_LIMIT);
  }

  /** For a thread that is beside the point. */
  static List<String> shortOf(Finding.Actor actor) {
    return lines(actor, SHORT_LIMIT);
  }

  private static List<String> lines(Finding.Actor actor, int limit) {
    List<String> all =
        actor.stack().stream().filter(StackText::isShown).map(StackText::frame).toList();
    List<String> lines = new ArrayList<>();
    int at = 0;
    while (at < all.size() && lines.size() < limit) {
      String frame = all.get(at);
      int times = (int) all.stream().skip(at).takeWhile(frame::equals).count();
      lines.add("    " + frame + (times > 1 ? ", " + times + " times" : ""));
      at += times;
    }
    if (at < all.size()) {
      lines.add("    ... and " + (all.size() - at) + " more frames in the JSON report");
    }
    return lines;
  }

  private static boolean isShown(Frame frame) {
    if (frame.isScript()) {
      return Runtimes.roleOfScript(frame) != SourceRole.HIDDEN;
    }
    return !Names.isShim(frame.module())
        && !(Runtimes.isSupportLibrary(frame.module())
            && (frame.function().isEmpty() || LOADERS_OWN.matcher(frame.function()).matches()));
  }

  static String frame(Frame frame) {
    return FrameWords.of(frame, Names.stable(frame.module(), ""), shortened(frame.function()));
  }

  /** A long C++ name loses its templates' arguments, and then its parameters. */
  static String shortened(String name) {
    // One that was cut at a parenthesis may end inside them.
    long open =
        name.chars().filter(letter -> letter == '<').count()
            - name.chars().filter(letter -> letter == '>').count();
    String text = name + ">".repeat(name.contains("operator") ? 0 : (int) Math.max(0, open));
    if (text.equals(name) && name.length() <= NAME_LIMIT) {
      return name;
    }
    for (String before = ""; !text.equals(before); ) {
      before = text;
      text = INNERMOST_ARGUMENTS.matcher(text).replaceAll("\0");
    }
    text = text.replace("\0", "<...>");
    return text.length() <= NAME_LIMIT || text.equals(Names.plainFunction(text))
        ? text
        : Names.plainFunction(text) + "(...)";
  }

  /** Where the program's own code, or else a library, made the call that the thread is in. */
  static String whereabouts(Finding.Actor actor) {
    return Stacks.segments(actor.stack()).stream()
        .map(segment -> actor.stack().get(segment.innermost()))
        .findFirst()
        .map(frame -> ", in " + frame(frame))
        .orElse("");
  }

  /** The function that a thread started in, or empty. */
  static String startOf(Finding.Actor actor) {
    List<Stacks.Segment> segments = Stacks.segments(actor.stack());
    return segments.isEmpty()
        ? ""
        : Names.plainFunction(shortened(segments.get(segments.size() - 1).entry().function()));
  }
}
