package org.initwatch.agent.prove;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A place in Java code where the plan has something done. */
public final class Stop {
  private static final String MAIN = "main";
  private static final List<Stop> all = new ArrayList<>();
  private static volatile boolean isCallingFirst;

  final int id;

  /** Where it is. With no type it is in every main method; with line -1, at the method's start. */
  final String type;

  final String method;
  final int line;

  private final String action;

  /** A party's number, or the class to initialise. */
  private final String subject;

  private volatile @Nullable ClassLoader ownLoader;
  private volatile @Nullable ClassLoader subjectsLoader;
  private boolean isSpent;

  private Stop(int id, String[] fields) {
    this.id = id;
    this.action = fields[0];
    this.subject = fields[1];
    this.type = fields[2];
    this.method = fields[3];
    this.line = Integer.parseInt(fields[4]);
  }

  /** Each line is {@code action;subject;class;method;line}. */
  static void define(String plan) {
    for (String line : plan.split("\n", -1)) {
      if (!line.isEmpty()) {
        all.add(new Stop(all.size(), line.split(";", -1)));
      }
    }
  }

  static List<Stop> all() {
    return all;
  }

  static boolean anyAtEntry() {
    for (Stop stop : all) {
      if (!stop.isAtLine()) {
        return true;
      }
    }
    return false;
  }

  boolean isAtLine() {
    return line >= 0;
  }

  boolean isAtEntryOf(String className, byte[] code) {
    return !isAtLine()
        && (type.isEmpty() ? Types.hasStaticMethod(code, MAIN) : type.equals(className));
  }

  void noteLoader(String className, @Nullable ClassLoader loader) {
    if (className.equals(subject)) {
      subjectsLoader = loader;
    } else if (className.equals(type)) {
      ownLoader = loader;
    }
  }

  public static void reached(int id) {
    Stop stop = all.get(id);
    if (isCallingFirst) {
      return; // The workaround comes before any second thread.
    }
    switch (stop.action) {
      case "arrive" -> Bridge.arrive(Integer.parseInt(stop.subject));
      case "receive" -> SecondThread.holdIfCurrent();
      case "call-first" -> stop.initialiseSubject();
      default -> stop.supply();
    }
  }

  private void initialiseSubject() {
    Class<?> found = findSubject();
    isCallingFirst = true;
    if (found != null && SecondThread.initialise(found)) {
      Bridge.calledFirst();
    }
    isCallingFirst = false;
  }

  private void supply() {
    Class<?> found = findSubject();
    if (found != null) {
      SecondThread.lead(found, action.equals("supply-and-hold"));
    }
  }

  private synchronized boolean spend() {
    boolean wasSpent = isSpent;
    isSpent = true;
    return !wasSpent;
  }

  /** Null the second time, so that a stop acts once. */
  private @Nullable Class<?> findSubject() {
    if (!spend()) {
      return null;
    }
    ClassLoader[] loaders = {
      subjectsLoader, ownLoader, Thread.currentThread().getContextClassLoader()
    };
    for (ClassLoader loader : loaders) {
      try {
        if (loader != null) {
          return Class.forName(subject, false, loader);
        }
      } catch (ClassNotFoundException | LinkageError e) {
        // The next loader may have it.
      }
    }
    return null;
  }
}
