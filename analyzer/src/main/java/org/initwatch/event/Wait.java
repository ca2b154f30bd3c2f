package org.initwatch.event;

import java.util.List;

/**
 * What the probe saw a thread waiting for.
 *
 * @param owners threads that must all go on before it can; empty when none could be read
 * @param label the resource's own name, such as a symbol or a class; otherwise the system call
 * @param ownersPid the process that the owners are in; zero for the thread's own
 */
public record Wait(
    State state,
    Resource resource,
    long address,
    List<Integer> owners,
    String label,
    int ownersPid) {
  /** What a thread is doing, as far as it bears on whether it can go on. */
  public enum State {
    /** Running, or moved while it was looked at. */
    RUNNING,
    /** Asleep throughout the probe, with no time limit, on memory private to the process. */
    BLOCKED,
    /** On a CPU, and its registers and memory never change. */
    SPINNING,
    /** Always at one place, yielding or napping, but perhaps counting towards a limit. */
    POLLING,
    /** In a wait that time, input or another process can end. */
    EXTERNAL,
    /** In pause, or another wait that is never a fault in itself, and that a handler can end. */
    PAUSED,
    /** Stopped by a signal or a debugger. */
    STOPPED,
    /** A runtime's own housekeeping thread, which releases none of the program's waits. */
    HOUSEKEEPING;

    public boolean canBeStuck() {
      return this == BLOCKED || this == SPINNING || this == POLLING || this == PAUSED;
    }
  }

  /** A wait within one process. */
  public Wait(State state, Resource resource, long address, List<Integer> owners, String label) {
    this(state, resource, address, owners, label, 0);
  }

  /** A state with no resource behind it. */
  public static Wait of(State state, String label) {
    return new Wait(state, Resource.NONE, 0, List.of(), label);
  }

  public boolean isForGpu() {
    return resource.kind() == Resource.Kind.GPU_WORK;
  }

  /** Who could end it, as far as the wait alone can tell. */
  public Releaser releaser() {
    if (!state.canBeStuck()) {
      return Releaser.OUTSIDE;
    }
    if (state == State.PAUSED) {
      return Releaser.ANY_THREAD_OR_HANDLER;
    }
    return owners.isEmpty() ? resource.kind().releaser() : Releaser.OWNERS;
  }

  public Wait withOwners(List<Integer> threads) {
    return new Wait(state, resource, address, threads, label, ownersPid);
  }

  public Wait withLabel(String name) {
    return new Wait(state, resource, address, owners, name, ownersPid);
  }
}
