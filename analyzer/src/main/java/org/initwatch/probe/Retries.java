package org.initwatch.probe;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.initwatch.event.Clue;
import org.initwatch.event.ThreadSample;
import org.initwatch.process.ProcessView;
import org.initwatch.process.Sleeps;
import org.initwatch.process.Surroundings;
import org.initwatch.process.SystemCall;
import org.initwatch.process.Tracer;
import org.initwatch.process.Work;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.Stacks;
import org.jspecify.annotations.Nullable;

/** Follows the system calls of a thread that naps or runs, to learn what it keeps asking for. */
final class Retries {
  private static final int THREAD_LIMIT = 3;
  private static final int CALL_LIMIT = 400;
  private static final int NAPS = 3;
  private static final int PATH_LIMIT = 8;
  private static final long SHORTEST_NAP = 10_000_000;
  private static final long LONGEST_NAP = 1_100_000_000;
  private static final long TIME_FOR_A_RUNNER = 250_000_000;
  private static final long FRESH = 3_000_000;
  private static final Pattern PATH_FIRST =
      Pattern.compile("open|creat|l?stat|access|mkdir|readlink");
  private static final Pattern PATH_SECOND =
      Pattern.compile("openat|mkdirat|readlinkat|fstatat|statx|faccessat2?");
  private static final Pattern WAITS =
      Pattern.compile(".*(sleep|select|poll).*|futex|restart_syscall");
  private static final Map<Long, String> ERRORS =
      Pattern.compile("(\\d+) (\\w+)")
          .matcher(
              "1 EPERM 2 ENOENT 5 EIO 11 EAGAIN 12 ENOMEM 13 EACCES 16 EBUSY 17 EEXIST 19 ENODEV 22 EINVAL 23 ENFILE 24 EMFILE 27 EFBIG 28 ENOSPC 30 EROFS 98 EADDRINUSE 101 ENETUNREACH 111 ECONNREFUSED 113 EHOSTUNREACH 116 ESTALE 122 EDQUOT")
          .results()
          .collect(
              Collectors.toMap(entry -> -Long.parseLong(entry.group(1)), entry -> entry.group(2)));

  private final ProbedProcess process;
  private final ProcessView view;
  private final Surroundings around;
  private final Map<Integer, Sighting> sightings;
  private final boolean isDoomed;
  private final Allowance allowance;

  private record Attempt(String call, String path, String error) {}

  /** {@code isDoomed} says that the process is killed next. */
  Retries(
      ProbedProcess process,
      Map<Integer, Sighting> sightings,
      boolean isDoomed,
      Allowance allowance) {
    this.process = process;
    this.view = process.view();
    this.around = view.surroundings();
    this.sightings = sightings;
    this.isDoomed = isDoomed;
    this.allowance = allowance;
  }

  void noteFor(Foreground foreground, List<ThreadSample> threads) {
    Set<Integer> chosen = new LinkedHashSet<>(foreground.awaited());
    threads.stream()
        .filter(thread -> Stacks.isStartingOrExiting(process.image(), thread))
        .forEach(thread -> chosen.add(thread.tid()));
    chosen.removeAll(foreground.awaitingGpu());
    sightings.entrySet().stream()
        .filter(
            each ->
                chosen.contains(each.getValue().ownId())
                    && (each.getValue().isRunning() || napOf(each.getValue()) >= 0))
        .limit(THREAD_LIMIT)
        .forEach(
            each -> {
              long start = view.nanoTime();
              if (allowance.left() > 0) {
                note(each.getValue().ownId(), follow(each.getKey(), napOf(each.getValue())));
              }
              allowance.spend(view.nanoTime() - start);
            });
  }

  /** How long its nap lasts, or has yet to; -1 if it is in none, or in a long one. */
  private long napOf(Sighting sighting) {
    SystemCall call = sighting.call();
    String name = call == null ? null : view.architecture().nameOf(call);
    long limit =
        call != null && name != null && Sleeps.isNap(name, call)
            ? Sleeps.limitOf(name, call, process.memory(), view.nanoTime())
            : -1;
    return limit > LONGEST_NAP ? -1 : limit;
  }

  private List<Attempt> follow(int tid, long nap) {
    List<Attempt> attempts = new ArrayList<>();
    Sighting fresh = isDoomed || nap < 0 ? null : quietNap(tid);
    long since = view.nanoTime();
    view.tracer()
        .followCalls(
            tid,
            () ->
                isDoomed
                    || (fresh != null
                        && fresh.isSameSleep(Sighting.of(view, tid))
                        && view.nanoTime() - since < FRESH),
            isDoomed,
            nap < 0 && napOf(Sighting.of(view, tid)) < 0 ? TIME_FOR_A_RUNNER : NAPS * LONGEST_NAP,
            call -> {
              attempts.add(attemptOf(call));
              return attempts.size() < CALL_LIMIT
                  && attempts.stream()
                          .filter(
                              each -> each.call.matches(".*(sleep|select|poll)|restart_syscall"))
                          .count()
                      < NAPS;
            });
    return attempts;
  }

  // A loop that writes is at work, and an ignored signal could cut a traced write short.
  private @Nullable Sighting quietNap(int tid) {
    Work before = view.work(tid);
    Sighting fresh = freshNap(tid);
    return view.work(tid).less(before).bytesWritten() == 0 ? fresh : null;
  }

  // A stop is harmless inside a nap, so one must have time to come before the nap ends.
  private @Nullable Sighting freshNap(int tid) {
    Sighting before = Sighting.of(view, tid);
    for (long start = view.nanoTime(); view.nanoTime() - start < LONGEST_NAP; ) {
      long looked = view.nanoTime();
      view.pause(500_000);
      Sighting now = Sighting.of(view, tid);
      if (!now.isSameSleep(before)
          && napOf(now) >= SHORTEST_NAP
          && view.nanoTime() - looked < FRESH) {
        return now;
      }
      before = now;
    }
    return null;
  }

  private Attempt attemptOf(Tracer.MadeCall call) {
    String name = call.name();
    int index =
        PATH_FIRST.matcher(name).matches() ? 0 : PATH_SECOND.matcher(name).matches() ? 1 : -1;
    String path = index < 0 ? "" : process.memory().text(call.arguments().get(index), 1024);
    boolean isFromHere = index == 0 || (index == 1 && call.arguments().get(0).intValue() < 0);
    if (isFromHere && !path.isEmpty() && !path.startsWith("/")) {
      path = around.workingFolder() + "/" + path;
    } else if (name.matches("flock|fcntl") && call.result() < 0) {
      path = around.descriptor(call.arguments().get(0).intValue()).name();
    }
    return new Attempt(
        name, path, WAITS.matcher(name).matches() ? "" : ERRORS.getOrDefault(call.result(), ""));
  }

  // A thread that asks about many paths is at work.
  private void note(int tid, List<Attempt> attempts) {
    if (attempts.stream().map(Attempt::path).distinct().count() > PATH_LIMIT) {
      return;
    }
    attempts.stream()
        .filter(
            each ->
                !(each.path + each.error).isEmpty() && Collections.frequency(attempts, each) > 1)
        .min(
            Comparator.comparing((Attempt each) -> limitsBehind(each).isEmpty())
                .thenComparing(each -> each.error.isEmpty())
                .thenComparing(each -> each.path.isEmpty()))
        .ifPresent(attempt -> note(tid, attempt));
  }

  private void note(int tid, Attempt attempt) {
    boolean isPoll = !attempt.path.isEmpty() && limitsBehind(attempt).isEmpty();
    process.noteClue(
        isPoll
            ? new Clue(Clue.Kind.POLLS, tid, 0, 0, attempt.path, attempt.error)
            : new Clue(Clue.Kind.RETRIES, tid, 0, 0, attempt.call, attempt.error));
    for (String limit : limitsBehind(attempt)) {
      around
          .limit(limit)
          .ifPresent(
              value -> process.noteClue(new Clue(Clue.Kind.LIMIT, tid, 0, value, limit, "")));
    }
  }

  private static List<String> limitsBehind(Attempt attempt) {
    return switch (attempt.error) {
      case "ENOMEM" -> List.of("RLIMIT_AS", "RLIMIT_DATA");
      case "EMFILE" -> List.of("RLIMIT_NOFILE");
      case "EFBIG" -> List.of("RLIMIT_FSIZE");
      case "EAGAIN" -> attempt.call.matches("clone3?|v?fork") ? List.of("RLIMIT_NPROC") : List.of();
      default -> List.of();
    };
  }
}
