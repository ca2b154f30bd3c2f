package org.initwatch.agent.prove;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.agent.record.Callers;

/**
 * Finds the cycles of class initialisers that a thread walks. On one thread they are harmless: the
 * JVM lets it into a class that it is initialising itself.
 */
public final class Walk {
  private static final int FRAME_LIMIT = 256;
  private static final ThreadLocal<List<String>> RUNNING = new ThreadLocal<>();

  /** For each class, those whose unfinished initialisers it needed. */
  private static final Map<String, Set<String>> needs = new HashMap<>();

  private static boolean isStarted;

  /** How many initialisers run, on all threads. A thread always sees its own among them. */
  private static int running;

  private Walk() {}

  static void start() {
    isStarted = true;
  }

  static boolean isStarted() {
    return isStarted;
  }

  public static boolean isUnderWay() {
    return running > 0 && RUNNING.get() != null;
  }

  public static void enter(String type) {
    touch(type);
    if (RUNNING.get() == null) {
      RUNNING.set(new ArrayList<>());
    }
    RUNNING.get().add(type);
    synchronized (needs) {
      running++;
    }
  }

  public static void leave() {
    List<String> stack = RUNNING.get();
    stack.remove(stack.size() - 1);
    if (stack.isEmpty()) {
      RUNNING.set(null);
    }
    synchronized (needs) {
      running--;
    }
  }

  /** The thread has passed something that waits for this class's initialiser. */
  public static void touch(String reference) {
    if (!isUnderWay()) {
      return;
    }
    List<String> stack = RUNNING.get();
    String type = Types.initialisedBy(reference);
    String innermost = stack.get(stack.size() - 1);
    for (int at = 0; at < stack.size(); at++) {
      String outer = stack.get(at);
      boolean isSubclass = Types.comesAfter(type, outer);
      if (isSubclass) {
        close(outer, type, "");
      }
      if (isSubclass || type.equals(outer) || isKnownToNeed(type, outer)) {
        for (int inner = stack.size() - 1; inner > at; inner--) {
          close(
              outer,
              stack.get(inner),
              isSubclass || Types.comesAfter(innermost, outer) ? "" : innermost);
        }
      }
    }
  }

  private static boolean isKnownToNeed(String type, String outer) {
    synchronized (needs) {
      return needs.containsKey(type) && needs.get(type).contains(outer);
    }
  }

  /** {@code closer} is the class whose initialiser needed the outer one; empty for a subclass. */
  private static void close(String outer, String inner, String closer) {
    synchronized (needs) {
      Set<String> known = needs.getOrDefault(inner, new HashSet<>());
      needs.put(inner, known);
      if (!known.add(outer)) {
        return;
      }
    }
    StackTraceElement[] frames = Callers.here();
    // The launcher initialises the main class before the program has a second thread.
    boolean isMainClass =
        Callers.indexOfInitialiser(frames, dotted(outer)) == frames.length - 1
            && Thread.currentThread().getName().equals("main");
    if (!isMainClass && Types.canBeEnteredPast(inner, outer)) {
      Bridge.classCycle(
          dotted(outer), dotted(inner), dotted(closer), Callers.sitesOf(frames, FRAME_LIMIT));
    }
  }

  private static String dotted(String name) {
    return name.replace('/', '.');
  }
}
