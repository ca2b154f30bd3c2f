package org.initwatch.analysis.waits;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.initwatch.event.Background;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Hold;
import org.initwatch.event.Language;
import org.initwatch.event.Loss;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Library;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.ThreadHistory;

/** Builds a snapshot from the shim's records alone, for a process that could not be probed. */
final class RecordedWaits {
  private RecordedWaits() {}

  /** Whether it has any. With a record missing, a wait that ended may look as if it had not. */
  static boolean canBeTrusted(Run run, ProcessImage process) {
    return process.threads().stream().anyMatch(thread -> thread.blocked() != null)
        && run.gaps().stream().noneMatch(gap -> gap.loss() == Loss.RECORDS);
  }

  static Event.Snapshot of(ProcessImage process, Function<Place, Event.Symbol> symbols) {
    Map<ThreadHistory, Event.Blocked> blocked = new LinkedHashMap<>();
    for (ThreadHistory thread : process.threads()) {
      Event.Blocked wait = thread.blocked();
      if (wait != null && !process.lockOrder().isHandedOver(wait.wanted().address())) {
        blocked.put(thread, wait);
      }
    }
    List<ThreadSample> threads = new ArrayList<>();
    blocked.forEach(
        (thread, wait) -> {
          Hold wanted = wait.wanted();
          String label =
              wanted.resource().isLoaderLock() || wanted.resource() == Resource.THREAD
                  ? ""
                  : symbols.apply(process.place(wanted.address())).shownName();
          threads.add(
              new ThreadSample(
                  thread.tid(),
                  thread.name(),
                  new Wait(
                      Wait.State.BLOCKED,
                      wanted.resource(),
                      wanted.address(),
                      owners(wanted, blocked),
                      label),
                  wait.held(),
                  stackAt(process.place(wanted.site() - 1), symbols)));
        });
    return new Event.Snapshot(
        process.program(),
        0,
        false,
        false,
        false,
        false,
        threads,
        0,
        false,
        false,
        Background.NONE);
  }

  private static List<Frame> stackAt(Place site, Function<Place, Event.Symbol> symbols) {
    Library library = site.library();
    if (library == null) {
      return List.of();
    }
    Event.Symbol symbol = symbols.apply(site);
    return List.of(
        new Frame(
            Language.NATIVE,
            0,
            library.path(),
            site.offset(),
            0,
            symbol.name(),
            "",
            symbol.file(),
            symbol.line(),
            symbol.debug()));
  }

  private static List<Integer> owners(Hold wanted, Map<ThreadHistory, Event.Blocked> blocked) {
    return blocked.entrySet().stream()
        .filter(other -> owns(other.getKey(), other.getValue(), wanted))
        .map(other -> other.getKey().tid())
        .toList();
  }

  private static boolean owns(ThreadHistory thread, Event.Blocked wait, Hold wanted) {
    if (wanted.resource() == Resource.THREAD) {
      return thread.handle() == wanted.address();
    }
    return wait.held().stream()
        .anyMatch(
            hold ->
                hold.address() == wanted.address()
                    && !(hold.resource() == Resource.READ_LOCK
                        && wanted.resource() == Resource.READ_LOCK));
  }
}
