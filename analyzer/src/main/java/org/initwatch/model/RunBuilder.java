package org.initwatch.model;

import java.util.List;
import java.util.function.Consumer;
import org.initwatch.event.Activity;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Hold;
import org.initwatch.event.Loss;
import org.initwatch.event.Outcome;
import org.initwatch.event.Signals;
import org.initwatch.model.Retention.History;
import org.jspecify.annotations.Nullable;

/** Folds a log's events into a {@link Run}, in bounded memory. */
public final class RunBuilder implements Consumer<Entry> {
  private static final int HIGHEST_TID = 1 << 22;
  private static final int MISSING_LIMIT = 1_000;
  private static final int KILLED_LIMIT = 4;
  private static final int NESTING_LIMIT = 1_000;
  private static final int WAIT_LIMIT = 20_000;

  private final Run run = new Run();
  private final Retention retention = new Retention(run);
  private int addedWeight;
  private long keptWaits;

  public Run run() {
    return run;
  }

  @Override
  public void accept(Entry entry) {
    if (run.eventCount++ == 0) {
      run.startTime = entry.time();
    }
    run.lastTime = Math.max(run.lastTime, entry.time());
    Event event = entry.event();
    if (event instanceof Event.RunStart start) {
      run.start = start;
      run.launcherRank = Rank.in(start.environment());
      run.rankSource = run.launcherRank.source();
    } else if (event instanceof Event.Platform platform) {
      run.platform = platform;
    } else if (event instanceof Event.Gap gap) {
      forgetActivities(gap.loss() == Loss.RECORDS ? run.image(entry.pid()) : null);
      retention.note(gap.loss(), gap.text());
      if (gap.loss() == Loss.PROCESS && entry.pid() != 0) {
        run.noteUnwatched(entry.pid(), gap);
      }
    } else if (event instanceof Event.Timeout timeout) {
      run.timeout = timeout;
      image(entry.pid(), entry.time()).timedOut = true;
    } else if (event instanceof Event.Symbol symbol) {
      if (retention.admits(
          History.SYMBOLS, 2, symbol.shownName().length() + symbol.file().length())) {
        run.symbols.put(new Run.SymbolKey(symbol.path(), symbol.offset()), symbol);
      }
    } else if (event instanceof Event.Unwound stack) {
      if (retention.admits(History.SYMBOLS, 1 + stack.frames().size() / 4, 0)) {
        run.stacks.put(new Run.StackKey(stack.ofThread(), stack.takenAt()), stack.frames());
      }
    } else if (event instanceof Event.Trial trial) {
      if (retention.admits(History.SYMBOLS, 1, trial.command().length() / 16)) {
        run.trials.add(trial);
      }
    } else if (event instanceof Event.ProcessStart start) {
      ProcessImage before = run.current.getOrDefault(entry.pid(), run.image(start.parentPid()));
      add(new ProcessImage(entry.pid(), entry.time(), start, null)).inheritedRank =
          before == null ? Rank.NONE : before.rank();
    } else if (event instanceof Event.Forked forked) {
      fork(entry, forked);
    } else {
      ProcessImage image = image(entry.pid(), entry.time());
      image.lastTime = Math.max(image.lastTime, entry.time());
      if (!acceptForProcess(image, entry)) {
        acceptForThread(image, entry);
      }
    }
    retention.afterEvent(1 + addedWeight);
    addedWeight = 0;
  }

  // A process that has stopped recording would seem to stay in them for ever.
  private static void forgetActivities(@Nullable ProcessImage silent) {
    if (silent != null) {
      silent.threads().forEach(thread -> thread.open.clear());
    }
  }

  private boolean acceptForProcess(ProcessImage image, Entry entry) {
    Event event = entry.event();
    if (event instanceof Event.ObjectUnloaded unloaded) {
      image.mapped.remove(unloaded.start());
    } else if (event instanceof Event.SymbolLookup lookup) {
      if (retention.admits(History.LOOKUPS, 1, lookup.name().length())) {
        image.lookups.add(
            new ProcessImage.Lookup(
                entry.time(),
                entry.tid(),
                image.place(lookup.site()),
                lookup.name(),
                lookup.outcome(),
                image.place(lookup.result())));
      }
    } else if (event instanceof Event.ProcessEnd end) {
      image.waitStatus = end.status();
    } else if (event instanceof Event.Snapshot snapshot) {
      image.snapshot = snapshot;
      image.noteSpansOf(snapshot);
    } else if (event instanceof Event.Survey survey) {
      image.survey = survey;
      image.noteSpansOf(survey.snapshot());
    } else if (event instanceof Event.Core core) {
      image.core = core;
    } else if (event instanceof Event.ChildKilled killed) {
      if (Signals.has(Signals.VIOLENT, killed.signal())) {
        image.killedChildren.add(killed);
      }
      if (image.killedChildren.size() > KILLED_LIMIT) {
        image.killedChildren.remove();
      }
    } else if (event instanceof Event.Label label) {
      if (retention.admits(History.LABELS, 1, label.name().length())) {
        image.labels.put(ProcessImage.LabelKey.of(label.resource(), label.id()), label.name());
      }
    } else if (event instanceof Event.RankVariable variable) {
      image.ownRank = image.ownRank.or(Rank.in(List.of(variable.setting())));
      run.rankSource = Math.min(run.rankSource, image.ownRank.source());
    } else if (event instanceof Event.HandedOver handedOver) {
      image.lockOrder().handOver(handedOver.address());
    } else if (event instanceof Event.LockRenewed renewed) {
      image.lockOrder().renew(renewed.address(), entry.time());
    } else if (event instanceof Event.AlarmSet) {
      image.threads.values().forEach(thread -> thread.blocked = null);
    } else if (event instanceof Event.FatalSignal) {
      image.fatalSignal = image.fatalSignal == null ? entry : image.fatalSignal;
    } else if (event instanceof Event.CrashedCall call) {
      Entry fatal = image.fatalSignal;
      if (fatal != null
          && fatal.tid() == entry.tid()
          && retention.admits(
              History.SYMBOLS, 1, call.file().length() + call.function().length())) {
        image.crashedCalls.add(call);
      }
    } else if (event instanceof Event.LinkTarget link) {
      Library library = image.mapped.get(link.start());
      if (library != null && retention.admits(History.LIBRARIES, 0, link.path().length())) {
        library.leadsTo(link.path());
      }
    } else if (event instanceof Event.CrashStack stack) {
      image.crashStack = stack.frames();
    } else if (event instanceof Event.MissingLibrary missing) {
      if (image.missingLibraries.size() < MISSING_LIMIT) {
        image.missingLibraries.add(missing);
      }
    } else {
      return false;
    }
    return true;
  }

  private void acceptForThread(ProcessImage image, Entry entry) {
    Event event = entry.event();
    if (event instanceof Event.ThreadStart start) {
      startThread(image, entry, start);
      return;
    }
    ThreadHistory thread = thread(image, entry.tid(), entry.time());
    Span inner = thread.innermostSpan();
    thread.blocked = null; // Any record of a thread shows that its last wait is over.
    thread.recordedAt(entry.time());
    if (event instanceof Event.Begin begin) {
      begin(image, thread, inner, entry.time(), begin);
    } else if (event instanceof Event.End end) {
      end(image, thread, entry.time(), end);
    } else if (event instanceof Event.ObjectLoaded loaded) {
      load(image, inner, entry.time(), loaded);
    } else if (event instanceof Event.HeldInLoad held) {
      noteHold(image, inner, held.hold());
    } else if (event instanceof Event.LoadError error) {
      if (thread.lastLoad != null && !thread.lastLoad.outcome().succeeded()) {
        thread.lastLoad.explain(error.message());
      }
    } else if (event instanceof Event.Joining join) {
      join(image, thread, entry.time(), join);
    } else if (event instanceof Event.JoinUnderLock join) {
      join(image, thread, entry.time(), LockEvents.factsBehind(join));
    } else if (event instanceof Event.ThreadJoined joined) {
      ThreadHistory ended =
          joined.handle() < HIGHEST_TID
              ? image.thread((int) joined.handle())
              : image.threadsByHandle.remove(joined.handle());
      if (ended != null) {
        ended.joinedAt = new ThreadHistory.Moment(thread, joined.epoch());
      }
    } else if (event instanceof Event.Blocked blocked) {
      thread.blocked = blocked;
      if (keptWaits++ < WAIT_LIMIT) {
        image.waits.add(thread.beginWait(blocked, entry.time()));
      }
    } else if (!new LockEvents(image, thread, entry.time()).accept(event, retention)) {
      image.forcing().accept(entry, thread, image);
    }
  }

  private static void noteHold(ProcessImage image, @Nullable Span load, Hold hold) {
    Library owner = image.libraryAt(hold.address());
    Library library = owner != null ? owner : image.libraryAt(hold.site());
    if (load != null && load.activity().isLoad() && library != null) {
      load.isUnder(new Span.Held(hold.resource(), library));
    }
  }

  private void startThread(ProcessImage image, Entry entry, Event.ThreadStart start) {
    ThreadHistory thread = image.thread(entry.tid());
    // The same handle again is a new name; another handle is a new thread with a reused id.
    if (thread == null
        || (thread.handle != 0 && (start.parentTid() != 0 || thread.handle != start.handle()))) {
      thread = newThread(image, entry.tid(), entry.time());
    }
    image.threadsByHandle.put(start.handle(), thread);
    thread.name = start.name();
    thread.handle = start.handle();
    thread.stateAddress = start.state();
    ThreadHistory parent = image.thread(start.parentTid());
    if (parent != null) {
      thread.routine = image.place(start.routine());
      thread.createdAt = new ThreadHistory.Moment(parent, start.parentEpoch());
    }
  }

  private void begin(
      ProcessImage image,
      ThreadHistory thread,
      @Nullable Span parent,
      long time,
      Event.Begin begin) {
    if (thread.open.size() == NESTING_LIMIT) {
      retention.note(
          Loss.RECORDS, "activities nested more than " + NESTING_LIMIT + " deep were left out");
      return;
    }
    Library subject = image.libraryAt(begin.subject());
    Place caller = image.place(begin.site());
    // A runtime's own entry point may jump to the tool's, so one start-up passes two proxies.
    if (parent != null
        && parent.activity() == begin.activity()
        && begin.activity().isToolStart()
        && Names.isShim(caller.libraryName())) {
      parent.passTo(subject);
      return;
    }
    Span span = new Span(begin, thread.tid(), time, parent, caller, subject);
    if (begin.activity() == Activity.CONSTRUCTOR && subject != null) {
      subject.beginConstructors();
    }
    image.exiting |= begin.activity() == Activity.EXIT;
    thread.open.add(span);
    if (retention.admits(History.SPANS, 1, begin.name().length())) {
      image.spans.add(span);
    }
  }

  private static void end(ProcessImage image, ThreadHistory thread, long time, Event.End end) {
    int index = thread.open.size() - 1;
    while (index >= 0
        && (thread.open.get(index).activity() != end.activity()
            || thread.open.get(index).stack() != end.stack())) {
      index--;
    }
    if (index < 0) {
      return;
    }
    while (thread.open.size() > index + 1) {
      thread.open.remove(thread.open.size() - 1).close(time, Outcome.UNKNOWN_EARLIER, null);
    }
    Span span = thread.open.remove(index);
    span.close(time, end.outcome(), image.libraryAt(end.result()));
    if (span.activity().isLoad()) {
      thread.lastLoad = span;
      thread.lastFailedLoad = end.outcome().failed() ? span : thread.lastFailedLoad;
    }
  }

  private void load(
      ProcessImage image, @Nullable Span inner, long time, Event.ObjectLoaded loaded) {
    Span by = inner != null && inner.activity().isLoad() ? inner : null;
    Library library = new Library(loaded, time, by);
    if (image.mapped.size() < Retention.HISTORY_LIMIT) {
      image.mapped.put(loaded.start(), library);
    }
    if (retention.admits(History.LIBRARIES, 1, textLength(loaded))) {
      image.libraries.add(library);
    }
  }

  private void fork(Entry entry, Event.Forked forked) {
    ProcessImage parent = image(forked.parentPid(), entry.time());
    ProcessImage child = new ProcessImage(entry.pid(), entry.time(), parent.start(), parent);
    child.mapped.putAll(parent.mapped);
    child.lockOrder().inheritHandOvers(parent.lockOrder());
    child.forkedAmongThreads = parent.forkedAmongThreads || parent.threads.size() > 1;
    child.inheritedRank = parent.rank();
    child.forkingThread = forked.parentTid();
    add(child);
  }

  private void join(ProcessImage image, ThreadHistory thread, long time, Event.Joining join) {
    thread.lastCallers = null;
    if (retention.admits(History.REQUESTS, 1 + (join.held().size() + join.asked().size()) / 2, 0)) {
      new LockEvents(image, thread, time).add(join, thread(image, join.joinedTid(), time));
    }
  }

  private ProcessImage image(int pid, long time) {
    ProcessImage image = run.current.get(pid);
    return image != null ? image : add(ProcessImage.unrecorded(pid, time));
  }

  private ProcessImage add(ProcessImage image) {
    run.images.add(image);
    // The command's own exec keeps its pid.
    if (run.command == null || run.command.pid() == image.pid()) {
      run.command = image;
    }
    if (!image.start().executable().isEmpty()) {
      run.unwatched.remove(image.pid());
    }
    run.current.put(image.pid(), image);
    addedWeight += Retention.weightOf(image);
    return image;
  }

  private static ThreadHistory thread(ProcessImage image, int tid, long time) {
    ThreadHistory thread = image.thread(tid);
    return thread != null ? thread : newThread(image, tid, time);
  }

  private static ThreadHistory newThread(ProcessImage image, int tid, long time) {
    ThreadHistory thread = new ThreadHistory(tid, time);
    image.threads.put(tid, thread);
    return thread;
  }

  private static int textLength(Event.ObjectLoaded loaded) {
    int length = loaded.path().length() + loaded.soname().length();
    for (String needed : loaded.needed()) {
      length += needed.length();
    }
    return length;
  }
}
