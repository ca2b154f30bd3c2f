package org.initwatch.process;

/** What the GPUs of a machine do, as far as it bears on a process. */
public enum GpuLoad {
  /** The process has no GPU open. */
  NONE,
  IDLE,
  UNKNOWN,
  BUSY;

  public boolean mayBeBusy() {
    return this == UNKNOWN || this == BUSY;
  }
}
