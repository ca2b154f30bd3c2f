package org.initwatch.runtime.cpython;

import static org.initwatch.runtime.cpython.DamagedObjectException.unlessDamaged;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Who is inside a {@code with} statement on a lock. A plain {@code Lock} has no owner, and any
 * thread may release it, so a claim on one counts only where no code in sight could do that.
 */
final class Claims {
  private static final int WRAPPER_LIMIT = 4;

  private final Interpreters python;
  private final PyObjects objects;
  private final Variables variables;
  private final Map<PyThread, List<Claim>> byThread = new LinkedHashMap<>();

  /**
   * A thread's hold on something.
   *
   * @param frame the index of the one that took it, or -1
   * @param line zero if not known
   */
  record Claim(PyThread thread, long object, int frame, int line) {}

  Claims(Interpreters python, Variables variables) {
    this.python = python;
    this.objects = python.objects();
    this.variables = variables;
  }

  /** A condition variable gives its lock up while it waits, inside the statement. */
  List<Claim> of(PyThread thread) {
    return byThread.computeIfAbsent(
        thread,
        unused -> {
          List<Claim> claims = new ArrayList<>();
          Set<Long> givenUp = new HashSet<>();
          List<PyFrame> frames = thread.knownFrames();
          for (int i = 0; i < frames.size(); i++) {
            PyFrame frame = frames.get(i);
            if (frame.code().is(ThreadObjects.THREADING, "wait")) {
              givenUp.add(python.dicts().attribute(frame.variable("self"), "_lock"));
            }
            for (WithBlocks.Block block : blocksOf(frame)) {
              for (long object : heldThrough(block.manager(), 0)) {
                claims.add(new Claim(thread, object, i, block.line()));
              }
            }
          }
          claims.removeIf(claim -> givenUp.contains(claim.object));
          return claims;
        });
  }

  /** The outermost claim of each of these threads on an object. */
  List<Claim> on(long object, Collection<PyThread> threads) {
    return threads.stream()
        .flatMap(
            thread ->
                of(thread).stream()
                    .filter(claim -> claim.object == object)
                    .reduce((inner, outer) -> outer)
                    .stream())
        .toList();
  }

  private static List<WithBlocks.Block> blocksOf(PyFrame frame) {
    return unlessDamaged(() -> WithBlocks.of(frame)).orElse(List.of());
  }

  private List<Long> heldThrough(long manager, int depth) {
    List<Long> held = new ArrayList<>(List.of(manager));
    if (objects.is(manager, "Condition")) {
      held.add(python.dicts().attribute(manager, "_lock"));
    }
    for (PyFrame frame : depth < WRAPPER_LIMIT ? generatorOf(manager) : List.<PyFrame>of()) {
      blocksOf(frame).forEach(block -> held.addAll(heldThrough(block.manager(), depth + 1)));
    }
    return held;
  }

  /** The frame behind a {@code contextlib.contextmanager}, if the object is one. */
  private List<PyFrame> generatorOf(long manager) {
    long generator =
        objects.is(manager, "_GeneratorContextManager")
            ? python.dicts().attribute(manager, "gen")
            : 0;
    return objects.is(generator, "generator")
        ? unlessDamaged(() -> List.of(python.frames().ofGenerator(generator))).orElse(List.of())
        : List.of();
  }

  /** The innermost frame that can reach a lock, and calls some {@code release}. */
  Optional<Claim> byCalls(long lock, PyThread thread) {
    List<PyFrame> frames = thread.knownFrames();
    return IntStream.range(0, frames.size())
        .filter(i -> calls(frames.get(i), "release", lock))
        .mapToObj(i -> new Claim(thread, lock, i, 0))
        .findFirst();
  }

  boolean calls(PyFrame frame, String method, long lock) {
    return frame.code().uses(method) && variables.of(frame).containsKey(lock);
  }

  /** Whether a thread has released a lock by hand, or is yet to, as far as its code shows. */
  boolean mayRelease(PyThread thread, long lock) {
    Stream<PyFrame> suspended =
        of(thread).stream().flatMap(claim -> generatorOf(claim.object).stream());
    return Stream.concat(thread.knownFrames().stream(), suspended)
            .anyMatch(frame -> calls(frame, "release", lock) || hasReleaserInHand(frame, lock))
        || of(thread).stream().anyMatch(claim -> isUnlocker(claim.object, lock));
  }

  // Every Condition has its lock's method among its attributes.
  private boolean hasReleaserInHand(PyFrame frame, long lock) {
    return variables.of(frame).entrySet().stream()
        .anyMatch(it -> !it.getValue().endsWith(".release") && releases(it.getKey(), lock));
  }

  // As a timer's function does, or a callback.
  private boolean releases(long callable, long lock) {
    PyObjects.Bound bound = objects.bound(callable);
    if (bound != null && bound.self() == lock) {
      return bound.name().startsWith("release");
    }
    long function = objects.is(callable, "method") ? objects.bodyWord(callable, 0) : callable;
    if (!objects.is(function, "function")) {
      return false;
    }
    PyCode code = python.frames().code(objects.word(function, Field.FUNCTION_CODE));
    return code.uses("release")
        && variables.ofFunction(function, code, bound == null ? 0 : bound.self()).contains(lock);
  }

  // A class of the program's may give a lock up for the length of a with statement.
  private boolean isUnlocker(long manager, long lock) {
    return !objects.is(manager, "Condition")
        && python.dicts().attributes(manager).containsValue(lock);
  }
}
