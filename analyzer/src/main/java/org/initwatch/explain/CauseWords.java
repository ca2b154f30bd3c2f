package org.initwatch.explain;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.Signals;
import org.initwatch.finding.Advice;
import org.initwatch.finding.Cause;
import org.initwatch.finding.Facts;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Link;
import org.initwatch.finding.RuleId;

/** The cause of a stall, and the links that lead to it, in words. */
public final class CauseWords {
  private CauseWords() {}

  /** One sentence. */
  public static String cause(Finding finding, Facts.Stall stall) {
    Cause cause = stall.cause();
    Finding.Actor last =
        finding.threads().get(Math.min(stall.length(), finding.threads().size()) - 1);
    String who = who(last);
    String does = who + " " + StepWords.of(last.doing());
    String signal = Signals.name((int) cause.number());
    return switch (cause.kind()) {
      case UNKNOWN -> "The threads could not be read.";
      case WORKS -> does + ": it is at work, or in a loop that never ends.";
      case SLEEPS, NO_ANSWER, GPU_UNKNOWN, WAITS_FOR_RANKS, SPINS -> does + ".";
      case GPU_BUSY ->
          does
              + ". A GPU of this machine is busy"
              + (cause.name().isEmpty()
                  ? "."
                  : ", perhaps in "
                      + cause.name()
                      + ", whose kernels spin until every rank has made the same call.");
      case GPU_IDLE -> does + ", but every GPU of this machine is idle.";
      case IDLES -> does + ", as an idle server or prompt does.";
      case NO_PROVIDER -> does + ", and no thread is in sight that would end that wait.";
      case OTHER_PROCESS ->
          "%s. That is up to %s (pid %d), which is not watched."
              .formatted(does, cause.name(), cause.number());
      case KEPT_ALIVE ->
          "The program has ended, but thread \"%s\" is no daemon, and keeps it from exiting."
              .formatted(cause.name());
      case POLLS ->
          does
              + switch (cause.detail()) {
                case "", "EEXIST" -> ", which exists and does not change.";
                case "ENOENT" -> ", which does not exist.";
                case "EAGAIN" -> ", which is locked.";
                default -> ", and gets " + cause.detail() + " each time.";
              };
      case OWN_PIPE -> does + ", whose other end is open only in the same process.";
      case REENTRY -> "%s in %s, from a callback of that library's.".formatted(does, cause.name());
      case FORK -> does + " in a forked child, which lacks its parent's other threads.";
      case STOPPED -> who + " has been stopped, by a signal or a debugger.";
      case RETRIES -> "%s, and gets %s each time.".formatted(does, cause.detail());
      case HANDLER ->
          does
              + " in the handler of "
              + signal
              + (cause.name().isEmpty() ? "." : ", which interrupted " + cause.name() + ".");
      case OWNER_GONE -> does + ", whose owner has ended.";
      case CRASHED -> who + " caused the " + signal + " that ended the process.";
      case DEAD_CHILD ->
          "Child process %d was killed by %s, and its work will never be done."
              .formatted(last.pid(), signal);
      case OUT_OF_MEMORY ->
          "Child process %d was killed by SIGKILL, probably by the OOM killer, which has struck during this run."
              .formatted(last.pid());
      case CYCLE -> cycle(finding, stall);
      case RANKS_DIFFER ->
          "The ranks are in different calls, and so wait for each other. The odd one is "
              + cause.name()
              + ", here.";
      case RANK_LEAVES ->
          "This rank has left for " + cause.name() + " while others still wait for it.";
      case RANK_ENDED ->
          "Rank %d has ended, and %s waits for it.".formatted(cause.number(), cause.name());
    };
  }

  private static String who(Finding.Actor actor) {
    return "Thread \""
        + actor.name()
        + "\""
        + (actor.pid() == 0 ? "" : " of process " + actor.pid());
  }

  private static String cycle(Finding finding, Facts.Stall stall) {
    List<Finding.Actor> threads =
        finding.threads().subList((int) stall.cause().number(), stall.length());
    return threads.size() == 1
        ? who(threads.get(0))
            + " "
            + StepWords.of(threads.get(0).doing())
            + (threads.get(0).doing().resource().kind() == Resource.Kind.GPU_WORK
                ? " inside a callback. It runs one callback at a time, so none that would end the wait can run."
                : ", which seems to be up to itself.")
        : threads.size()
            + " threads seem to wait for each other, through "
            + Summaries.resources(threads)
            + ".";
  }

  /** The usual fix. */
  public static String fix(Cause.Kind cause, List<Resource> cycle) {
    return switch (cause) {
      case UNKNOWN -> "see what was not seen, below";
      case WORKS -> "if it is only slow, allow it more time; otherwise look at its loop";
      case SLEEPS ->
          "check what it waits for between its sleeps; if it is only slow, allow it more time";
      case IDLES -> "if it was meant to end, tell it to, or give it its input";
      case NO_PROVIDER ->
          "find the code that should end this wait: it may have ended, failed, or never begun";
      case NO_ANSWER -> "check the other side, and give the wait a time limit";
      case GPU_UNKNOWN, GPU_BUSY ->
          "if the GPU's work is only slow, allow it more time; otherwise look for a kernel that loops, or waits for another kernel or rank";
      case GPU_IDLE ->
          "look for what the queued work waits for: an event or signal that is never set, or a value in memory; and for a GPU fault in the kernel's log";
      case OTHER_PROCESS -> "look at that process with initwatch attach, or end it";
      case WAITS_FOR_RANKS ->
          "look at the ranks that are not in this call; if all are, check the network between them";
      case SPINS -> "find the thread that should change what this loop reads";
      case KEPT_ALIVE ->
          "stop that thread or shut its executor down before main returns, or make it a daemon";
      case POLLS ->
          "see who should create or remove that file; remove a stale lock file, and give the loop a time limit";
      case OWN_PIPE ->
          "close this process's copy of the pipe's other end, so that the reader sees the end of the data";
      case REENTRY ->
          "do not wait for a library from its own callback; hand that work to another thread";
      case FORK -> Explanation.of(RuleId.FORK_INHERITED).fix();
      case STOPPED ->
          "send it SIGCONT, or detach the debugger; a background job stops when it reads the terminal";
      case RETRIES ->
          "remove what makes the call fail, such as a limit; and let the loop give up with an error";
      case HANDLER ->
          "wait for nothing in a signal handler; set a flag, and do the work outside it";
      case OWNER_GONE -> "release the lock on every path out of the thread that takes it";
      case CRASHED ->
          "this is a crash, unless that thread is a watchdog; see the program's last output, or open the core in a debugger";
      case DEAD_CHILD -> "find why the child died, and let the parent notice a child's death";
      case OUT_OF_MEMORY ->
          "use less memory or fewer workers, or raise the limit; and let the parent notice a child's death";
      case CYCLE -> fixOfCycle(cycle.stream().map(Resource::kind).toList());
      case RANKS_DIFFER ->
          "make every rank call the same collectives in the same order; look for a branch that depends on the rank or its data";
      case RANK_LEAVES, RANK_ENDED ->
          "see that rank's output for an error. A rank that fails must abort the job, not finalize: call MPI_Abort, or use python -m mpi4py";
    };
  }

  private static String fixOfCycle(List<Resource.Kind> awaited) {
    if (awaited.equals(List.of(Resource.Kind.GPU_WORK))) {
      return "wait for no GPU work, and destroy no queue or stream, in a callback; hand that to a thread of your own";
    } else if (awaited.contains(Resource.Kind.GPU_WORK)) {
      return "release what the callback needs before waiting for the GPU; or let the callback only hand its work to a thread of your own";
    } else if (awaited.contains(Resource.Kind.ROOM)) {
      return "read what the other side writes before waiting for it, or read on a thread of its own";
    } else if (awaited.contains(Resource.Kind.FILE_LOCK)
        || awaited.contains(Resource.Kind.SHARED)) {
      return "release the lock before waiting for whoever needs it";
    } else if (awaited.contains(Resource.Kind.INPUT)) {
      return "the other side waits for input: send it, flush it, or close this end before waiting";
    } else if (Set.of(Resource.Kind.WAKE_UP, Resource.Kind.CONDITION).containsAll(awaited)) {
      return "each thread waits for the other to go first; look for a path that skips a signal, a put or a release";
    }
    return "do not wait here while holding what the other thread needs; release that first";
  }

  /** What joins a thread to the next, such as {@code likely: it has the other end}. */
  public static String link(Link link) {
    return (link.isSeen() ? "seen: " : "likely: ")
        + switch (link.reason()) {
          case OWNS -> "that is up to";
          case RUNS_TASK -> "that task is run by";
          case IS_CHILD -> link.isSeen() ? "that child is" : "it needs its child";
          case HAS_OTHER_END -> "the other end is with";
          case HAS_FILE_LOCK -> "the lock is with";
          case SHARES -> "that memory is shared with";
          case CAN_REACH -> "that could come from";
          case IS_IN_LIBRARY -> "the same code is in use in";
          case IS_HELD_UP -> "meanwhile it holds up";
          case RUNS_CALLBACK -> "that is queued behind the callback on";
          case HAS_DIED -> "that was to come from";
        };
  }

  /** Empty if there is a cause to give, or nothing is known. */
  public static String ruledOut(Finding finding, Facts.Stall stall) {
    // A core has no descriptors, and may lack the libraries that would show an owner.
    if (stall.cause().kind().isFault()
        || stall.cause().kind() == Cause.Kind.UNKNOWN
        || stall.occasion() == Facts.Stall.Occasion.CORE) {
      return "";
    }
    List<String> parts = new ArrayList<>();
    if (!stall.awaitsAlarm()) {
      parts.add("a cycle of known owners");
    }
    if (stall.open().isEmpty()
        && stall.seesDeaths()
        && finding.threads().stream()
            .limit(stall.length())
            .noneMatch(actor -> actor.doing().resource().isInitialisation())
        && finding.steps().stream().noneMatch(step -> step.callee().startsWith(Frame.IMPORT))) {
      parts.add("a load or initialiser that this wait is part of");
    }
    if (stall.seesDeaths()
        && finding.advice().triggers().stream().noneMatch(Advice.ChildKilled.class::isInstance)) {
      parts.add("a child that was seen to crash");
    }
    if (stall.cause().kind().isOfGpu()) {
      parts.add("a host callback that is running");
    }
    if (finding.threads().stream()
        .map(actor -> actor.doing().resource().kind())
        .noneMatch(kind -> kind == Resource.Kind.ROOM || kind == Resource.Kind.FILE_LOCK)) {
      parts.add("a full pipe or a file lock");
    }
    return String.join("; ", parts);
  }
}
