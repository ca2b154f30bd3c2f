package org.initwatch.report.text;

import java.io.PrintStream;
import java.util.Locale;
import org.initwatch.event.Activity;
import org.initwatch.explain.Titles;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.Span;

/** Loads, constructors, class initialisers and tool start-up, in order and nested. */
public final class Timeline {
  private static final int INDENT_LIMIT = 40;

  private Timeline() {}

  public static void print(Run run, PrintStream out) {
    for (ProcessImage process : run.images()) {
      if (!process.spans().isEmpty()) {
        out.println(process.program() + " (pid " + process.pid() + ")");
        out.println("    start ms  duration ms   thread");
        process.spans().forEach(span -> out.println(line(run, span)));
        out.println();
      }
    }
    run.gaps().forEach(gap -> out.println("not seen: " + gap.text()));
  }

  private static String line(Run run, Span span) {
    String duration =
        span.isOpen()
            ? (span.activity() == Activity.EXIT ? "" : "unfinished")
            : (span.outcome().noticedLate() ? ">" : "") + millis(span.end() - span.start());
    return String.format(
        Locale.ROOT,
        "%12s %12s %8d  %s%s%s",
        millis(span.start() - run.startTime()),
        duration,
        span.tid(),
        "  ".repeat(Math.min(span.depth(), INDENT_LIMIT)),
        Titles.of(span),
        remarks(span));
  }

  private static String millis(long nanos) {
    return String.format(Locale.ROOT, "%.3f", nanos / 1e6);
  }

  public static String remarks(Span span) {
    String caller =
        span.caller().libraryName().isEmpty() ? "" : " from " + span.caller().libraryName();
    if (span.activity().isLoad()) {
      return " "
          + LoadFlags.describe(span.flags())
          + caller
          + (span.outcome().failed()
              ? ": failed" + (span.error().isEmpty() ? "" : ", " + span.error())
              : "");
    }
    return caller
        + (!span.outcome().failed()
            ? ""
            : span.activity().isToolStart() ? ": no tool started" : ": failed");
  }
}
