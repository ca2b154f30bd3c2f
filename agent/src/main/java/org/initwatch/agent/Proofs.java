package org.initwatch.agent;

import org.initwatch.agent.prove.Stop;
import org.initwatch.agent.prove.Walk;
import org.initwatch.agent.record.Shim;

/**
 * What code woven for {@code initwatch prove} calls. Only the prover's jar has it, renamed to
 * {@code java.lang.InitwatchProofs} as {@link Hooks} is.
 */
public final class Proofs {
  private Proofs() {}

  public static void entering(String type) {
    try {
      Walk.enter(type);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      Shim.warnOnce("the prover failed, so cycles of classes may be missing", e);
    }
  }

  public static void left() {
    try {
      Walk.leave();
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      Shim.warnOnce("the prover failed, so cycles of classes may be missing", e);
    }
  }

  public static void touching(String type) {
    try {
      Walk.touch(type);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      Shim.warnOnce("the prover failed, so cycles of classes may be missing", e);
    }
  }

  /** The shim calls this one too, by name. */
  public static void touching(Class<?> type, boolean initialises) {
    try {
      if (initialises && Walk.isUnderWay()) {
        Walk.touch(type.getName().replace('.', '/'));
      }
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      Shim.warnOnce("the prover failed, so cycles of classes may be missing", e);
    }
  }

  public static void reached(int stop) {
    try {
      Stop.reached(stop);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      Shim.warnOnce("the prover failed, so cycles of classes may be missing", e);
    }
  }
}
