package org.initwatch.process;

/**
 * What a thread has used so far.
 *
 * @param transfers its calls of read, write and their like
 * @param sleeps how often it has given up its CPU to wait
 */
public record Usage(long userTicks, long systemTicks, long transfers, long sleeps) {
  public Usage since(Usage before) {
    return new Usage(
        userTicks - before.userTicks,
        systemTicks - before.systemTicks,
        transfers - before.transfers,
        sleeps - before.sleeps);
  }
}
