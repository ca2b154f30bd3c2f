package org.initwatch.process;

/**
 * What a thread or a process has done so far.
 *
 * @param faults those that needed no disk
 * @param sleeps how often it has given up its CPU to wait
 */
public record Work(
    long userNanos,
    long systemNanos,
    long faults,
    long diskFaults,
    long bytesRead,
    long bytesWritten,
    long sleeps) {
  public static final Work NONE = new Work(0, 0, 0, 0, 0, 0, 0);

  public Work less(Work other) {
    return new Work(
        userNanos - other.userNanos,
        systemNanos - other.systemNanos,
        faults - other.faults,
        diskFaults - other.diskFaults,
        bytesRead - other.bytesRead,
        bytesWritten - other.bytesWritten,
        sleeps - other.sleeps);
  }

  public long cpuNanos() {
    return userNanos + systemNanos;
  }
}
