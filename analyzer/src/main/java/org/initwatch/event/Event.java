package org.initwatch.event;

import java.util.List;

/**
 * Everything a log can say.
 *
 * <p>A log holds the names of these records, of their components and of enum constants, so none may
 * be renamed. A component may be added anywhere: in an older log it is zero, false, empty or the
 * first constant, which must therefore mean what that release took for granted. The journal holds
 * enum constants by position, so new ones go at the end.
 */
public sealed interface Event {

  /** The launcher began a run. The environment holds the documented variables alone. */
  record RunStart(
      long epochMillis,
      String host,
      String folder,
      String program,
      List<String> command,
      List<String> environment)
      implements Event {}

  /**
   * What the run ran on.
   *
   * @param kernel its release; empty if the journal was first read under another kernel
   * @param glibcs how each build of glibc that was loaded names itself, if its file could be read
   */
  record Platform(String kernel, List<String> glibcs) implements Event {
    public static final Platform UNKNOWN = new Platform("", List.of());
  }

  /** A program began in this process, by exec. The locks are glibc's; zero where not found. */
  record ProcessStart(int parentPid, long loadLock, long listLock, long tlsLock, String executable)
      implements Event {}

  /** This process is a copy of its parent, with only the forking thread. */
  record Forked(int parentPid, int parentTid) implements Event {}

  /** A process that the launcher reaped, with its wait status. */
  record ProcessEnd(int status) implements Event {}

  /**
   * A thread's first record. {@code state} is where the shim keeps what it holds; the parent is
   * zero when the creation was not seen.
   */
  record ThreadStart(
      long handle, long state, long routine, int parentTid, long parentEpoch, String name)
      implements Event {}

  /**
   * A join returned, which began this epoch of the joining thread. Java gives a thread id as the
   * handle.
   */
  record ThreadJoined(long handle, long epoch) implements Event {}

  /**
   * An ELF object occupies {@code start} to {@code end}. {@code traits} is a set of {@link Trait}.
   */
  record ObjectLoaded(
      long base,
      long start,
      long end,
      long traits,
      String path,
      String soname,
      String buildId,
      List<String> needed)
      implements Event {}

  /** The object at {@code start} is gone. */
  record ObjectUnloaded(long start) implements Event {}

  /**
   * A thread entered an activity.
   *
   * @param stack its stack pointer, which places the activity among frames; zero if unknown
   * @param site the calling code
   * @param subject an address inside the object that is initialised, closed or started
   */
  record Begin(Activity activity, long stack, long site, long subject, long flags, String name)
      implements Event {}

  /**
   * A thread left the activity that began at {@code stack}, and any still open inside it.
   *
   * @param result an address inside the object that was opened, or that answered
   */
  record End(Activity activity, long stack, Outcome outcome, long result) implements Event {}

  /** A dlsym call; repeats from one call site are left out. */
  record SymbolLookup(long site, long handle, Outcome outcome, long result, String name)
      implements Event {}

  /** A lock that the load which has just begun is under, taken since any load around it began. */
  record HeldInLoad(Hold hold) implements Event {}

  /** What dlerror told the program after a load. */
  record LoadError(String message) implements Event {}

  /** A thread asked for a resource while it held others. Each distinct request is recorded once. */
  record Request(long epoch, Hold wanted, List<Hold> held) implements Event {}

  /**
   * A thread is about to join another, or was woken by it, while it holds something.
   *
   * @param conditionMutexes the mutex that each of the two last gave to a condition wait
   * @param asked what the other had asked for since it last woke or created a thread
   */
  record Joining(
      int joinedTid, long site, List<Long> conditionMutexes, List<Hold> held, List<Hold> asked)
      implements Event {}

  /** What the first release recorded in place of {@link Joining}, if it saw a hazard. */
  record JoinUnderLock(int joinedTid, long joinSite, long requestSite, Hold lock)
      implements Event {}

  /** A thread is about to wait without a time limit. The owner is zero when it is not known. */
  record Blocked(int owner, Hold wanted, List<Hold> held) implements Event {}

  /** The wait of the thread's last {@link Blocked} is over. */
  record Unblocked() implements Event {}

  /** A thread unlocked a mutex that another had locked, so the mutex's owner means nothing. */
  record HandedOver(long address) implements Event {}

  /** A lock that was handed over is gone, so one at that address is another from now on. */
  record LockRenewed(long address) implements Event {}

  /**
   * A signal is about to kill the process.
   *
   * @param registers in DWARF's numbering
   * @param stackWords pairs of an address and the word there; only pointers to code or the stack
   */
  record FatalSignal(int signal, long faultAddress, List<Long> registers, List<Long> stackWords)
      implements Event {}

  /**
   * A name for a resource that has no address, such as a Java class. With no resource it names a
   * site in Java code, as {@code class;method;line;file}.
   */
  record Label(Resource resource, long id, String name) implements Event {}

  /** Something could not be seen. The text says what, and what to do about it. */
  record Gap(Loss loss, String text) implements Event {}

  /**
   * A job launcher's variable, as {@code NAME=value}, in the environment that a process began with.
   */
  record RankVariable(String setting) implements Event {}

  /**
   * The threads of one process at one moment.
   *
   * @param caughtSignals bit n-1 is set when signal n has a handler, and a thread to run it
   * @param mapsDevice whether a device, such as a GPU, can write to the process's memory
   * @param forked whether it is a fork that may have left threads behind
   * @param allThreads false when some thread is missing from the sample
   * @param programSignals the caught signals whose handlers are known to be the program's own
   * @param alarmSet whether a timer is yet to run a handler, which may end any wait
   * @param idlesOnItsOwn whether it is a fork whose one thread waits for something that no thread
   *     of the parent is known to have used
   */
  record Snapshot(
      String name,
      long caughtSignals,
      boolean hasChildren,
      boolean mapsDevice,
      boolean forked,
      boolean allThreads,
      List<ThreadSample> threads,
      long programSignals,
      boolean alarmSet,
      boolean idlesOnItsOwn,
      Background background)
      implements Event {
    public Snapshot with(List<ThreadSample> samples, boolean isAlarmSet, Background seen) {
      return new Snapshot(
          name,
          caughtSignals,
          hasChildren,
          mapsDevice,
          forked,
          allThreads,
          samples,
          programSignals,
          isAlarmSet,
          idlesOnItsOwn,
          seen);
    }
  }

  /** What is at an offset in an object's file. The name is that in the object's own tables. */
  record Symbol(String path, long offset, String name, String file, int line, FromDebugFile debug)
      implements Event {
    public static final Symbol UNKNOWN = new Symbol("", 0, "", "", 0);

    public Symbol(String path, long offset, String name, String file, int line) {
      this(path, offset, name, file, line, FromDebugFile.NOTHING);
    }

    /** For people only. */
    public String shownName() {
      return name.isEmpty() ? debug.name() : name;
    }
  }

  /** The unwound stack of the process's {@link FatalSignal}. */
  record CrashStack(List<Frame> frames) implements Event {}

  /** The program could not start, because the loader found no such library. */
  record MissingLibrary(String name, String neededBy) implements Event {}

  /**
   * The process was still there when a time limit passed.
   *
   * @param lackedProgress whether that was the limit on time without progress
   * @param memoryKills how many processes the kernel had killed for want of memory during the run
   */
  record Timeout(long limitMillis, boolean lackedProgress, long memoryKills) implements Event {
    public Timeout(long limitMillis) {
      this(limitMillis, false, 0);
    }
  }

  /**
   * A snapshot that is only for explaining, and gives no finding.
   *
   * @param stillMillis how long the process had made no progress; zero if the user asked
   */
  record Survey(Snapshot snapshot, long stillMillis) implements Event {}

  /**
   * The process's {@link Snapshot} is from a core file, and so of one moment.
   *
   * @param signal the one that killed it; zero if a debugger wrote the core
   * @param crashedThread the thread that caused that signal; zero if it came from outside
   */
  record Core(String file, int signal, int crashedThread) implements Event {}

  /** The process learnt that a signal had killed its child. */
  record ChildKilled(int child, int signal) implements Event {}

  /** A timer with a handler is set, and may end the process's {@link Blocked} waits unseen. */
  record AlarmSet() implements Event {}

  /**
   * A script's call on the thread of a {@link FatalSignal}. They follow it, innermost first.
   *
   * @param entry where on the stack the interpreter was entered to run it; zero if it was called
   *     from the next one with no native frame in between
   */
  record CrashedCall(long entry, int line, String file, String function) implements Event {
    /** The entry of a call that has a native frame of its own, at a place that is not known. */
    public static final long SOMEWHERE = 1;
  }

  /** The object at {@code start} was loaded through a symbolic link, which led to this path. */
  record LinkTarget(long start, String path) implements Event {}

  /**
   * What the thread's requests come after from now on. A thread's turn ends when it wakes another.
   *
   * @param known the last turn of each thread whose wake-ups have reached this one: its id, its
   *     epoch and the turn, in 22, 21 and 21 bits
   */
  record Turn(long number, List<Long> known) implements Event {}

  /**
   * The stack of the thread's last {@link Request}, still to be unwound from a call.
   *
   * @param words pointers to code or to the stack, each with its index on the stack in the top 16
   *     bits
   */
  record NativeCallers(
      long returnAddress, long stack, long framePointer, long constructor, List<Long> words)
      implements Event {}

  /** The script's calls on that stack, innermost first. */
  record ScriptCallers(List<CrashedCall> calls) implements Event {}

  /** The Java stack of the thread's last request for a resource, as sites, innermost first. */
  record JavaCallers(long wanted, List<Long> sites) implements Event {}

  /** The {@link NativeCallers} of the request that a thread made at that time, unwound. */
  record Unwound(int ofThread, long takenAt, List<Frame> frames) implements Event {}

  /** The code at {@code site} initialised this lock. */
  record LockMade(long address, long generation, long site) implements Event {}

  /**
   * Under {@code prove}, the thread came to the place of one party of a cycle.
   *
   * @param hasMet whether it goes on because the other parties are at theirs
   */
  record InPosition(int party, boolean hasMet) implements Event {}

  /**
   * Under {@code prove}, the thread needed a class while its initialiser was running on the same
   * thread, with {@code inner} begun in between.
   *
   * @param closer the class whose initialiser needed it; empty if a subclass did
   */
  record ClassCycle(String outer, String inner, String closer, List<Long> sites) implements Event {}

  /** Under {@code prove}, the call that a workaround asks for has been made. */
  record CalledFirst() implements Event {}

  /**
   * What {@code prove} made of a finding of its first run.
   *
   * @param deadlock the fingerprint of the deadlock that a further run ended in, or empty
   * @param runs how many further runs it got, not counting that of the workaround
   * @param command one that tries it again
   */
  record Trial(
      String fingerprint,
      Attempt attempt,
      String deadlock,
      int deadlockedProcess,
      int runs,
      boolean suppliedThread,
      Remedy remedy,
      String command)
      implements Event {}
}
