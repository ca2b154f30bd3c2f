package org.initwatch.process.live;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.initwatch.event.Printable;
import org.initwatch.process.Architecture;
import org.initwatch.process.KernelTimers;
import org.initwatch.process.SystemCall;
import org.initwatch.process.ThreadStatus;
import org.jspecify.annotations.Nullable;

/** Parses the files of /proc. A thread can put odd bytes in some, and any may be cut short. */
final class ProcText {
  private static final Pattern TIMER =
      Pattern.compile(
          "ID: (\\d{1,9})\\nsignal: (\\d{1,2})/.*\\nnotify: (\\w+).*\\n(?:ClockID: (-?\\d{1,10}))?");
  private static final int CLOCK_PROCESS_CPUTIME = 2;
  private static final int CLOCK_THREAD_CPUTIME = 3;

  private ProcText() {}

  static ThreadStatus status(String text) {
    String state = field(text, "State");
    String ids = field(text, "NSpid").isEmpty() ? field(text, "Pid") : field(text, "NSpid");
    return new ThreadStatus(
        Printable.of(field(text, "Name")),
        state.isEmpty() ? 'X' : state.charAt(0),
        (int) number(field(text, "Tgid"), 10),
        (int) number(ids.substring(ids.lastIndexOf('\t') + 1), 10),
        number(field(text, "voluntary_ctxt_switches"), 10)
            + number(field(text, "nonvoluntary_ctxt_switches"), 10),
        number(field(text, "SigCgt"), 16),
        number(field(text, "SigBlk"), 16),
        number(field(text, "SigIgn"), 16),
        number(field(text, "SigPnd"), 16) | number(field(text, "ShdPnd"), 16));
  }

  /** Null for a running thread, and for any text that is no such line. */
  static @Nullable SystemCall systemCall(String line, Architecture architecture) {
    String[] words = line.strip().split(" ", -1);
    if (words.length != 3 && words.length != 9) {
      return null;
    }
    try {
      List<Long> values = new ArrayList<>();
      for (int i = 1; i < words.length; i++) {
        values.add(
            Long.parseUnsignedLong(words[i].startsWith("0x") ? words[i].substring(2) : "", 16));
      }
      int count = values.size() - 2;
      long number = count == 0 ? -1 : Long.parseLong(words[0]);
      return SystemCall.of(
          architecture, number, values.subList(0, count), values.get(count), values.get(count + 1));
    } catch (NumberFormatException e) {
      return null;
    }
  }

  static List<KernelTimers.Listed> timers(String text) {
    return TIMER.matcher(text).results().map(ProcText::timer).toList();
  }

  private static KernelTimers.Listed timer(MatchResult match) {
    long clock = match.group(4) == null ? 0 : Long.parseLong(match.group(4));
    return new KernelTimers.Listed(
        Long.parseLong(match.group(1)),
        match.group(3).equals("none") ? 0 : Integer.parseInt(match.group(2)),
        clock < 0 || clock == CLOCK_PROCESS_CPUTIME || clock == CLOCK_THREAD_CPUTIME);
  }

  /** A field of a {@code stat} file, counted from the one after the name. */
  static long statField(String stat, int index) {
    String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1);
    return fields.length > index ? number(fields[index], 10) : 0;
  }

  /** The sum of the time and the turns on a CPU, since a coarse clock may miss a short turn. */
  static long runMark(String schedstat) {
    String[] fields = schedstat.strip().split(" ", -1);
    long turns = fields.length == 3 ? number(fields[2], 10) : 0;
    return turns == 0 ? 0 : number(fields[0], 10) + turns;
  }

  static String field(String text, String name) {
    int start = text.startsWith(name + ":\t") ? 0 : text.indexOf("\n" + name + ":\t");
    if (start < 0) {
      return "";
    }
    int value = text.indexOf('\t', start) + 1;
    int end = text.indexOf('\n', value);
    return text.substring(value, end < 0 ? text.length() : end);
  }

  static long number(String text, int radix) {
    try {
      return text.isEmpty() ? 0 : Long.parseUnsignedLong(text, radix);
    } catch (NumberFormatException e) {
      return 0;
    }
  }
}
