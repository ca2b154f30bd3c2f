package org.initwatch.probe;

import java.util.List;
import org.initwatch.binary.LoadedObject;
import org.initwatch.process.Architecture;
import org.initwatch.process.SystemCall;
import org.initwatch.runtime.FunctionRole;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.Runtimes;

/** Knows a call that yields, directly or through a small function. */
final class YieldCalls {
  private YieldCalls() {}

  /** The slots through which the call before an address may yield. */
  static List<Long> slotsBefore(ProbedProcess process, long returnAddress) {
    List<Long> slots = process.architecture().reachedSlots(process.memory(), returnAddress);
    LoadedObject object = slots.isEmpty() ? null : process.objectAt(returnAddress);
    return object == null
        ? List.of()
        : slots.stream()
            .filter(
                slot -> yields(process, object.elf().importAt(slot - object.base()), returnAddress))
            .toList();
  }

  private static boolean yields(ProbedProcess process, String function, long returnAddress) {
    Architecture architecture = process.architecture();
    return function.endsWith("_yield")
        || (Runtimes.roleOf(function) == FunctionRole.RAW_SYSTEM_CALL
            && architecture.passesNumber(
                process.memory(), returnAddress, architecture.numberOf(SystemCall.Kind.YIELD)));
  }
}
