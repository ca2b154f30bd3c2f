package org.initwatch.process.live;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.initwatch.process.KernelTimers;

/** A running process's timers. */
record LiveTimers(int pid) implements KernelTimers {
  @Override
  public boolean areListed() {
    return new File("/proc/self/timers").exists();
  }

  @Override
  public List<Listed> listed() {
    return ProcText.timers(Procfs.read(pid, "timers"));
  }

  // Only root's list of the whole machine's timers can tell.
  @Override
  public boolean mayHaveAlarm() {
    try {
      String timers = Files.readString(Path.of("/proc/timer_list"), ISO_8859_1);
      // Sleeps are always there, unless a container hides the list or its names.
      return timers.contains("it_real_fn") || !timers.contains("hrtimer_wakeup");
    } catch (IOException e) {
      return true;
    }
  }
}
