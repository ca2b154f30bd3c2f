package org.initwatch.probe;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Frame;
import org.initwatch.event.Signals;
import org.initwatch.event.ThreadSample;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.RuntimeProbe;
import org.initwatch.runtime.Runtimes;
import org.jspecify.annotations.Nullable;

/**
 * Tells from a process's memory alone that an alarm may be set, and have a handler. Only the kernel
 * knew for sure, so it looks for the traces that setting them leaves.
 */
final class AlarmSigns {
  private static final Set<String> SET_ALARM =
      Set.of("alarm", "ualarm", "setitimer", "timer_settime");
  private static final Set<String> SET_HANDLER =
      Set.of("signal", "sigaction", "sigset", "__sysv_signal", "bsd_signal");

  private AlarmSigns() {}

  static boolean areIn(
      ProbedProcess process, List<ThreadSample> threads, List<RuntimeProbe> runtimes) {
    if (runtimes.stream().anyMatch(runtime -> runtime.hasOwnHandler(process, Signals.ALARM))) {
      return true;
    } else if (process.shimTables().exist()) {
      return process.shimTables().handlerOf(Signals.ALARM) != 0
          && !process.shimTables().timers().isEmpty();
    }
    Stream<@Nullable LoadedObject> onStacks =
        threads.stream()
            .flatMap(thread -> thread.frames().stream())
            .filter(frame -> frame.isNative() && !Runtimes.isSupportLibrary(frame.module()))
            .collect(Collectors.toMap(Frame::module, frame -> frame, (first, later) -> first))
            .values()
            .stream()
            .map(process::objectOf);
    return Stream.concat(Stream.of(process.program()), onStacks)
        .anyMatch(
            object ->
                object != null
                    && !Runtimes.isInterpreter(object.path())
                    && hasSetBoth(process, object));
  }

  // The loader binds a function at its first call, unless it binds all at once.
  private static boolean hasSetBoth(ProbedProcess process, LoadedObject object) {
    Map<String, Long> slots = object.elf().callSlots();
    Set<String> bound =
        slots.entrySet().stream()
            .filter(slot -> leadsOutOf(process, object, slot.getValue()))
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet());
    return slots.keySet().stream()
            .anyMatch(name -> !bound.contains(name) && object.elf().exported(name) == null)
        && SET_ALARM.stream().anyMatch(bound::contains)
        && SET_HANDLER.stream().anyMatch(bound::contains);
  }

  private static boolean leadsOutOf(ProbedProcess process, LoadedObject object, long slot) {
    long target = process.memory().tryWord(object.base() + slot).orElse(0L);
    return !object.elf().isLoadedAt(target - object.base());
  }
}
