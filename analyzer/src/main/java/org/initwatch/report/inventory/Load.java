package org.initwatch.report.inventory;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.initwatch.model.Library;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Span;

/**
 * A library that one process has or asked for, in the words of {@code libs}.
 *
 * @param how who linked or opened it, and what went wrong
 * @param place its path, or the name that was asked for
 */
public record Load(String name, State state, long time, String how, String place) {
  /** How far it got. */
  public enum State {
    LOADED,
    /** The call that brings it in has not returned. */
    PENDING,
    FAILED
  }

  /** In order of time. What a fork inherited is its parent's. */
  public static List<Load> in(ProcessImage process) {
    List<Load> loads = new ArrayList<>();
    Set<Span> told = new HashSet<>();
    for (Inventory.Arrival arrival : Inventory.of(process).arrivals()) {
      loads.add(of(arrival));
      Span load = arrival.load();
      if (arrival.way() == Inventory.Way.OPENED && load != null) {
        told.add(load);
      }
    }
    // A Java load that got as far as dlopen is told by that call.
    process.spans().stream()
        .filter(span -> span.activity().isLoad())
        .map(Span::parent)
        .filter(outer -> outer != null && Inventory.isJavaLoad(outer))
        .forEach(told::add);
    for (Span span : process.spans()) {
      if (span.isOpen()
          && (span.activity().isLoad() || Inventory.isJavaLoad(span))
          && !told.contains(span)) {
        String name = Names.fileName(span.name());
        loads.add(
            new Load(name, State.PENDING, span.start(), Inventory.describe(span), span.name()));
      }
    }
    for (FailedLoads.Failed failed : FailedLoads.timed(process)) {
      String name = Names.fileName(failed.name());
      loads.add(new Load(name, State.FAILED, failed.time(), failed.text(), failed.name()));
    }
    loads.sort(Comparator.comparingLong(Load::time));
    return loads;
  }

  private static Load of(Inventory.Arrival arrival) {
    Library library = arrival.library();
    Span load = arrival.load();
    boolean isPending = load != null && load.isOpen();
    return new Load(
        library.name(),
        isPending ? State.PENDING : State.LOADED,
        library.loadTime(),
        arrival.how()
            + (isPending && library.constructorsPending() ? "; its constructors have not run" : ""),
        arrival.place());
  }
}
