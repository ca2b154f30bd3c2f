package org.initwatch.store.journal;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Hold;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.store.RecordLayout;

/**
 * Which fields the journal and log format 1 hold, and in what order. A line here never changes. A
 * field that it lacks is absent in what is read.
 */
final class PositionalLayouts {
  /** A kind is a position here, from 1. {@code journal_format.h} has the same numbers. */
  static final List<Stored> KINDS =
      List.of(
          new Stored(Event.RunStart.class, "epochMillis host folder program command environment"),
          new Stored(Event.ProcessStart.class, "parentPid loadLock listLock tlsLock executable"),
          new Stored(Event.Forked.class, "parentPid parentTid"),
          new Stored(Event.ProcessEnd.class, "status"),
          new Stored(Event.ThreadStart.class, "handle state routine parentTid parentEpoch name"),
          new Stored(Event.ThreadJoined.class, "handle epoch"),
          new Stored(Event.ObjectLoaded.class, "base start end traits path soname buildId needed"),
          new Stored(Event.ObjectUnloaded.class, "start"),
          new Stored(Event.Begin.class, "activity stack site subject flags name"),
          new Stored(Event.End.class, "activity stack outcome result"),
          new Stored(Event.SymbolLookup.class, "site handle outcome result name"),
          new Stored(Event.LoadError.class, "message"),
          new Stored(Event.Request.class, "epoch wanted held"),
          new Stored(Event.JoinUnderLock.class, "joinedTid joinSite requestSite lock"),
          new Stored(Event.Blocked.class, "owner wanted held"),
          new Stored(Event.Unblocked.class, ""),
          new Stored(Event.HandedOver.class, "address"),
          new Stored(Event.FatalSignal.class, "signal faultAddress registers stackWords"),
          new Stored(Event.Label.class, "resource id name"),
          new Stored(Event.Gap.class, "loss text"),
          new Stored(Event.RankVariable.class, "setting"),
          new Stored(
              Event.Snapshot.class,
              "name caughtSignals hasChildren mapsDevice forked allThreads threads"),
          new Stored(Event.Symbol.class, "path offset name file line"),
          new Stored(Event.CrashStack.class, "frames"),
          new Stored(Event.MissingLibrary.class, "name neededBy"),
          new Stored(Event.Timeout.class, "limitMillis"),
          new Stored(Event.AlarmSet.class, ""),
          new Stored(Event.Joining.class, "joinedTid site conditionMutexes held asked"),
          new Stored(Event.LockRenewed.class, "address"),
          new Stored(Event.CrashedCall.class, "entry line file function"),
          new Stored(Event.LinkTarget.class, "start path"),
          new Stored(Event.ChildKilled.class, "child signal"),
          new Stored(Event.HeldInLoad.class, "hold"),
          new Stored(Event.Turn.class, "number known"),
          new Stored(
              Event.NativeCallers.class, "returnAddress stack framePointer constructor words"),
          new Stored(Event.ScriptCallers.class, "calls"),
          new Stored(Event.JavaCallers.class, "wanted sites"),
          new Stored(Event.LockMade.class, "address generation site"),
          new Stored(Event.InPosition.class, "party hasMet"),
          new Stored(Event.ClassCycle.class, "outer inner closer sites"),
          new Stored(Event.CalledFirst.class, ""));

  private static final List<Stored> PARTS =
      List.of(
          new Stored(Hold.class, "resource address generation site"),
          new Stored(ThreadSample.class, "tid name waiting holds frames"),
          new Stored(Wait.class, "state resource address owners label"),
          new Stored(
              Frame.class,
              "language stack module offset functionOffset function callee file line"));

  private static final Map<RecordLayout, int[]> INDEXES = new ConcurrentHashMap<>();

  record Stored(Class<?> type, String fields) {}

  private PositionalLayouts() {}

  /** The indexes of the fields that are stored, in order. */
  static int[] fieldsOf(RecordLayout layout) {
    int[] known = INDEXES.get(layout);
    return known != null ? known : INDEXES.computeIfAbsent(layout, PositionalLayouts::find);
  }

  private static int[] find(RecordLayout layout) {
    return Stream.concat(KINDS.stream(), PARTS.stream())
        .filter(stored -> stored.type.getSimpleName().equals(layout.name()))
        .flatMap(stored -> Arrays.stream(stored.fields.split(" ", -1)))
        .filter(name -> !name.isEmpty())
        .mapToInt(layout.fieldNames()::indexOf)
        .toArray();
  }
}
