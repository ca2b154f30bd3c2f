package org.initwatch.agent.record;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A place in Java code. Woven code knows it by {@link #id}, and the log by a label for that id. */
public final class Site {
  private static final int LIMIT = 500_000;

  /** Locks made per request would otherwise fill the log with orders that never recur. */
  private static final int ORDERS_PER_SITE = 32;

  private static final String[] NO_CLASSES = {};
  private static final long[] NO_ORDERS = {};
  private static final Object TABLE_LOCK = new Object();
  private static final Map<StackTraceElement, Site> ofFrames = new HashMap<>();
  private static volatile Site[] table = new Site[1_024];
  private static int count = 1;

  public final int id;

  /** Classes whose static fields the method has read before it gets here. */
  String[] classesRead = NO_CLASSES;

  /** Whether the lock that is taken here has just been made, and given to no other code. */
  boolean takesFreshLock;

  private final String className;
  private final String method;
  private final String file;
  private int line;
  private String lockName = "";
  private Site wholeMethod = this;
  private boolean waits;
  private boolean notifies;

  // Races on these cost a repeated record, nothing worse.
  private boolean labelled;
  private int labelledLockType;
  private long[] orders = NO_ORDERS;

  private Site(int id, String className, String method, String file, int line) {
    this.id = id;
    this.className = className;
    this.method = method;
    this.file = file;
    this.line = line;
  }

  /** A method, whose first line may be offered later. */
  public static Site define(String className, String method, String file) {
    return add(className, method, file, 0);
  }

  static Site of(StackTraceElement frame) {
    synchronized (TABLE_LOCK) {
      Site site = ofFrames.get(frame);
      if (site == null) {
        String file = frame.getFileName();
        site =
            add(
                frame.getClassName(),
                frame.getMethodName(),
                file == null ? "" : file,
                Math.max(0, frame.getLineNumber()));
        ofFrames.put(frame, site);
      }
      return site;
    }
  }

  /** Whether a program that generates classes without end has used up the table. */
  public static boolean isFull() {
    return table.length > LIMIT;
  }

  static Site withId(int id) {
    return table[id];
  }

  /**
   * A line of this method that takes a lock.
   *
   * @param name the lock's field as {@code Class.field}, or the line that made it, or empty
   */
  public Site locking(int atLine, List<String> read, String name, boolean isFresh) {
    Site site = add(className, method, file, atLine);
    site.classesRead = read.toArray(NO_CLASSES);
    site.lockName = name;
    site.takesFreshLock = isFresh;
    site.wholeMethod = this;
    return site;
  }

  /** This method is synchronized. */
  public Site lockingWholeMethod() {
    lockName = ".";
    return this;
  }

  public void offerLine(int candidate) {
    line = line == 0 ? candidate : line;
  }

  /** This method waits on a monitor or a condition, or else signals one. */
  public void noteUseOfCondition(boolean isWait) {
    waits |= isWait;
    notifies |= !isWait;
  }

  /** Whether its method only goes on once a signal has come, even if it finds no need to wait. */
  boolean awaitsSignal() {
    return wholeMethod.waits && !wholeMethod.notifies;
  }

  /** The id, once the log can tell what it stands for. */
  int labelled() {
    if (!labelled) {
      label();
    }
    return id;
  }

  // No name in a class file can hold a semicolon.
  private void label() {
    Shim.label(
        Shim.SITE,
        id,
        className.replace('/', '.') + ';' + method + ';' + line + ';' + file + ';' + lockName);
    labelled = true;
  }

  /** Whether a lock of this type is the first here, or differs from the last. */
  boolean meetsLockType(int type) {
    if (labelledLockType == type) {
      return false; // A write here would have the threads fight over the cache line.
    }
    labelledLockType = type;
    return true;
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

  private static Site add(String className, String method, String file, int line) {
    synchronized (TABLE_LOCK) {
      Site[] sites = count < table.length ? table : Arrays.copyOf(table, 2 * count);
      Site site = new Site(count, className, method, file, line);
      sites[count++] = site;
      table = sites;
      return site;
    }
  }
}
