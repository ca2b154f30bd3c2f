package org.initwatch.process;

import java.util.List;

/** What the kernel tells of a process's timers. */
public interface KernelTimers {
  /** A POSIX timer. The signal is 0 if it sends none. */
  record Listed(long id, int signal, boolean countsCpuTime) {}

  /** Whether the kernel was built to list them. */
  boolean areListed();

  List<Listed> listed();

  /** False only if it is known that {@code alarm} and {@code setitimer} have set none. */
  boolean mayHaveAlarm();
}
