package org.initwatch.finding;

import java.util.List;
import org.initwatch.model.Operation;
import org.jspecify.annotations.Nullable;

/**
 * What to do about a finding.
 *
 * @param culprit the library or class to change, or empty
 * @param situation from which the fix is chosen
 */
public record Advice(
    String culprit, Situation situation, @Nullable Workaround workaround, List<Trigger> triggers) {

  /** What went wrong earlier, and may have set the fault off. */
  public sealed interface Trigger {}

  /** The error is empty if the program did not ask for it. */
  public record FailedLoad(Operation load, Operation within, String error) implements Trigger {}

  public record ExitInside(Operation within) implements Trigger {}

  /** A thread that stayed in the parent of a fork: what it held, if that is known, and where. */
  public record LeftBehind(String thread, @Nullable Act held, String file, int line)
      implements Trigger {}

  /** A signal's handler is running. {@code interrupted} is a function, or empty. */
  public record InHandler(String thread, int signal, String interrupted) implements Trigger {}

  public record Limit(String name, long value) implements Trigger {}

  /** The program has ended, but for a thread that is no daemon. */
  public record KeptAlive(String thread) implements Trigger {}

  /** A wait that is put down to a callback may be for a kernel. */
  public record GpuBusy() implements Trigger {}

  public record ChildKilled(int pid, int signal) implements Trigger {}
}
