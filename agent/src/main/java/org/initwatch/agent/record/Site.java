package org.initwatch.agent.record;

import java.util.Arrays;
import java.util.List;

/** A place in Java code. Woven code knows it by {@link #id}, and the log by a label for that id. */
public final class Site {
  private static final int LIMIT = 500_000;

  /** Locks made per request would otherwise fill the log with orders that never recur. */
  private static final int ORDERS_PER_SITE = 32;

  private static final String[] NO_CLASSES = {};
  private static final long[] NO_ORDERS = {};
  private static final Object TABLE_LOCK = new Object();
  private static volatile Site[] table = new Site[1_024];
  private static int count = 1;

  public final int id;

  /** Classes whose static fields the method has read before it gets here. */
  final String[] classesRead;

  private final String className;
  private final String method;
  private final String file;
  private int line;

  // Races on these cost a repeated record, nothing worse.
  private boolean labelled;
  private int labelledLockType;
  private long[] orders = NO_ORDERS;

  private Site(int id, String className, String method, String file, int line, String[] read) {
    this.id = id;
    this.className = className;
    this.method = method;
    this.file = file;
    this.line = line;
    this.classesRead = read;
  }

  /** A method, whose first line may be offered later. */
  public static Site define(String className, String method, String file) {
    return add(className, method, file, 0, NO_CLASSES);
  }

  static Site of(StackTraceElement frame) {
    String file = frame.getFileName();
    return add(
        frame.getClassName(),
        frame.getMethodName(),
        file == null ? "" : file,
        Math.max(0, frame.getLineNumber()),
        NO_CLASSES);
  }

  /** Whether a program that generates classes without end has used up the table. */
  public static boolean isFull() {
    return table.length > LIMIT;
  }

  static Site withId(int id) {
    return table[id];
  }

  /** A line of this method. */
  public Site at(int atLine, List<String> read) {
    return add(className, method, file, atLine, read.toArray(NO_CLASSES));
  }

  public void offerLine(int candidate) {
    line = line == 0 ? candidate : line;
  }

  /** The id, once the log can tell what it stands for. */
  int labelled() {
    if (!labelled) {
      // No name in a class file can hold a semicolon.
      Shim.label(
          Shim.SITE, id, className.replace('/', '.') + ';' + method + ';' + line + ';' + file);
      labelled = true;
    }
    return id;
  }

  /** Whether a lock of this type is the first here, or differs from the last. */
  boolean meetsLockType(int type) {
    boolean changed = labelledLockType != type;
    labelledLockType = type;
    return changed;
  }

  /** Whether an order of locks, given as a hash, is among the first few seen here. */
  boolean admits(long order) {
    long[] known = orders;
    for (long each : known) {
      if (each == order) {
        return true;
      }
    }
    if (known.length == ORDERS_PER_SITE) {
      return false;
    }
    long[] more = Arrays.copyOf(known, known.length + 1);
    more[known.length] = order;
    orders = more;
    return true;
  }

  private static Site add(String className, String method, String file, int line, String[] read) {
    synchronized (TABLE_LOCK) {
      Site[] sites = count < table.length ? table : Arrays.copyOf(table, 2 * count);
      Site site = new Site(count, className, method, file, line, read);
      sites[count++] = site;
      table = sites;
      return site;
    }
  }
}
