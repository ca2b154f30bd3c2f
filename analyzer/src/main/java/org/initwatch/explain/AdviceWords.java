package org.initwatch.explain;

import java.util.List;
import org.initwatch.event.Signals;
import org.initwatch.finding.Advice;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Workaround;
import org.initwatch.runtime.Runtimes;

/** A finding's advice in words. */
public final class AdviceWords {
  private AdviceWords() {}

  public static String fix(Finding finding) {
    Advice advice = finding.advice();
    String text =
        finding.facts() instanceof Facts.Crash crash && !crash.uninitialised().isEmpty()
            ? "initialise on first use, or decline until the constructor has run; or link its caller against it, so that glibc orders the two"
            : Runtimes.fix(advice.situation())
                .orElse(
                    finding.facts() instanceof Facts.Stall stall
                        ? CauseWords.fix(stall.cause().kind(), advice.situation().awaited())
                        : Explanation.of(finding.rule()).fix());
    return advice.culprit().isEmpty() ? text : advice.culprit() + ": " + text;
  }

  /** Empty if it has no workaround. */
  public static String tryNow(Finding finding) {
    Workaround workaround = finding.advice().workaround();
    if (workaround == null) {
      return "";
    }
    String what =
        switch (workaround.kind()) {
          case SET -> workaround.name() + "=" + workaround.value();
          case UNSET -> "unset " + workaround.name();
          case CALL_FIRST ->
              "%s(\"%s\") in main, before any other thread starts"
                  .formatted(workaround.name(), workaround.value());
        };
    return what + Runtimes.effectOf(workaround).map(effect -> " (" + effect + ")").orElse("");
  }

  public static List<String> triggers(Finding finding) {
    return finding.advice().triggers().stream().map(AdviceWords::trigger).toList();
  }

  private static String trigger(Advice.Trigger trigger) {
    if (trigger instanceof Advice.FailedLoad failed) {
      return "%s had failed in %s: %s"
          .formatted(
              Titles.of(failed.load()),
              Titles.of(failed.within()),
              failed.error().isEmpty()
                  ? failed.load().name() + " was not found, or could not be loaded"
                  : failed.error());
    }
    if (trigger instanceof Advice.InHandler handler) {
      return "thread \"%s\" is in the handler of %s%s"
          .formatted(
              handler.thread(),
              Signals.name(handler.signal()),
              handler.interrupted().isEmpty()
                  ? ""
                  : ", which interrupted " + handler.interrupted());
    } else if (trigger instanceof Advice.Limit limit) {
      return limit(limit);
    } else if (trigger instanceof Advice.GpuBusy) {
      return "a GPU of this machine is busy, so the wait may be for a kernel and not for the callback";
    } else if (trigger instanceof Advice.KeptAlive kept) {
      return "the program has ended, but thread \"" + kept.thread() + "\" is no daemon";
    } else if (trigger instanceof Advice.ChildKilled killed) {
      return "child process " + killed.pid() + " was killed by " + Signals.name(killed.signal());
    } else if (trigger instanceof Advice.LeftBehind left) {
      return "at the fork, the parent's thread%s %s%s"
          .formatted(
              left.thread().isEmpty() ? "" : " \"" + left.thread() + "\"",
              left.held() == null ? "was at work" : "held " + StepWords.resource(left.held()),
              left.file().isEmpty() ? "" : " (" + StepWords.place(left.file(), left.line()) + ")");
    }
    return Titles.of(((Advice.ExitInside) trigger).within())
        + " called exit(), which ran the exit handlers in the middle of it";
  }

  private static String limit(Advice.Limit limit) {
    String size = (limit.value() >> 20) + " MiB";
    return limit.name()
        + switch (limit.name()) {
          case "RLIMIT_AS" -> " (ulimit -v) is " + size;
          case "RLIMIT_DATA" -> " (ulimit -d) is " + size;
          case "RLIMIT_NOFILE" -> " (ulimit -n) is " + limit.value();
          case "RLIMIT_NPROC" -> " (ulimit -u) is " + limit.value();
          default -> " is " + limit.value();
        };
  }
}
