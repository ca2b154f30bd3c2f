package org.initwatch.probe;

import org.jspecify.annotations.Nullable;

/** One thread at one moment, as /proc shows it. The call is null while it runs. */
record Sighting(Procfs.Status status, @Nullable SystemCall call) {
  static Sighting of(int pid, int tid) {
    return new Sighting(
        Procfs.status(pid, tid), SystemCall.parse(Procfs.read(pid, "task/" + tid + "/syscall")));
  }

  boolean isRunning() {
    return call == null && !status.isStopped();
  }

  /** Whether it has not run at all in between. */
  boolean isSameSleep(@Nullable Sighting other) {
    return other != null
        && isSameCall(other)
        && status.switches() == other.status.switches()
        && status.state() == other.status.state();
  }

  boolean isSameCall(@Nullable Sighting other) {
    return other != null && call != null && call.equals(other.call);
  }

  boolean isSamePlace(@Nullable Sighting other) {
    return other != null
        && call != null
        && other.call != null
        && call.stack() == other.call.stack()
        && call.pc() == other.call.pc();
  }
}
