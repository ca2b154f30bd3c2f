package org.initwatch.probe;

import org.initwatch.process.ProcessView;
import org.initwatch.process.SystemCall;
import org.initwatch.process.ThreadStatus;
import org.jspecify.annotations.Nullable;

/** One thread at one moment. The call is null while it runs. */
record Sighting(ThreadStatus status, @Nullable SystemCall call) {
  static Sighting of(ProcessView view, int tid) {
    return new Sighting(view.status(tid), view.systemCall(tid));
  }

  int ownId() {
    return status.ownId();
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
