package org.initwatch.agent.record;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The initialisation of one class. It refers to no {@code Class}, so that loaders can be collected;
 * of two classes with one name, look-ups find the later.
 */
public final class Initialiser {
  private static final Cycle[] NONE = {};
  private static final int PLAIN_BITS = 1 << 20;
  private static final Object TABLE_LOCK = new Object();
  private static final Map<String, Initialiser> byName = new HashMap<>();
  private static volatile Initialiser[] table = new Initialiser[256];
  private static int count = 1;

  /** A hash of the name of each class that has been loaded, and has no initialiser that matters. */
  private static final long[] plain = new long[PLAIN_BITS / Long.SIZE];

  public final int id;
  final String name;

  /** What the JVM initialises before this class, with this class already claimed. */
  final List<Initialiser> parents;

  /** Whether its own code runs; otherwise it is only known for its parents. */
  final boolean hasCode;

  private final List<String> uses;
  private final List<String> staticFields;
  private final boolean hasDefaultMethods;
  private volatile boolean finished;
  private boolean labelled;

  /** Whether it matters which threads use the class: it is running, or it asked for something. */
  boolean watched;

  boolean askedForSomething;

  /** Where its code starts. */
  int site;

  /** The initialiser inside which this one ran. */
  @Nullable Initialiser enclosing;

  /** Enclosing initialisers that it needed in turn: harmless on one thread, a deadlock on two. */
  volatile Cycle[] cycles = NONE;

  static final class Cycle {
    final Initialiser outer;

    /** From the code that needed the outer class out to this initialiser; null until it has run. */
    StackTraceElement @Nullable [] closingCalls;

    private Cycle(Initialiser outer) {
      this.outer = outer;
    }
  }

  private Initialiser(
      int id,
      String name,
      List<Initialiser> parents,
      List<String> uses,
      List<String> staticFields,
      boolean hasCode,
      boolean hasDefaultMethods) {
    this.id = id;
    this.name = name;
    this.parents = parents;
    this.uses = uses;
    this.staticFields = staticFields;
    this.hasCode = hasCode;
    this.hasDefaultMethods = hasDefaultMethods;
    this.watched = !hasCode;
  }

  /** Names are internal ones, with slashes. {@code uses} are the classes that its code names. */
  public static Initialiser define(
      String name,
      @Nullable String superclass,
      String[] interfaces,
      List<String> uses,
      List<String> staticFields,
      boolean hasCode,
      boolean hasDefaultMethods) {
    List<Initialiser> parents = parents(superclass, interfaces);
    synchronized (TABLE_LOCK) {
      Initialiser[] all = count < table.length ? table : Arrays.copyOf(table, 2 * count);
      Initialiser added =
          new Initialiser(count, name, parents, uses, staticFields, hasCode, hasDefaultMethods);
      all[count++] = added;
      table = all;
      byName.put(name, added);
      return added;
    }
  }

  public static @Nullable Initialiser named(@Nullable String name) {
    synchronized (TABLE_LOCK) {
      return byName.get(name);
    }
  }

  /** Those of a class's direct supertypes that are known, and are initialised along with it. */
  public static List<Initialiser> parents(@Nullable String superclass, String[] interfaces) {
    List<Initialiser> parents = new ArrayList<>(0);
    Initialiser parent = named(superclass);
    if (parent != null) {
      parents.add(parent);
    }
    for (String name : interfaces) {
      parent = named(name);
      if (parent != null && parent.hasDefaultMethods) {
        parents.add(parent);
      }
    }
    return parents;
  }

  static Initialiser withId(int id) {
    return table[id];
  }

  public boolean isFinished() {
    if (hasCode) {
      return finished;
    }
    for (Initialiser parent : parents) {
      if (!parent.isFinished()) {
        return false;
      }
    }
    return true;
  }

  void finish() {
    finished = true;
    watched = askedForSomething || cycles.length > 0;
  }

  /** Whether it cannot finish without the other, as far as class files tell. */
  boolean needs(Initialiser other) {
    for (Initialiser parent : parents) {
      if (parent == other || parent.needs(other)) {
        return true;
      }
    }
    return uses.contains(other.name);
  }

  Cycle cycleWith(Initialiser outer) {
    Cycle[] known = cycles;
    for (Cycle each : known) {
      if (each.outer == outer) {
        return each;
      }
    }
    Cycle[] more = Arrays.copyOf(known, known.length + 1);
    more[known.length] = new Cycle(outer);
    cycles = more;
    outer.askedForSomething = true;
    return more[known.length];
  }

  /** Reading an inherited field initialises only the class that declares it. */
  @Nullable Initialiser declaring(String field) {
    Initialiser found = staticFields.contains(field) ? this : null;
    for (int i = 0; found == null && i < parents.size(); i++) {
      found = parents.get(i).declaring(field);
    }
    return found;
  }

  public static void notePlain(String name) {
    plain[(name.hashCode() & PLAIN_BITS - 1) / Long.SIZE] |= 1L << name.hashCode();
  }

  /** False once it is known that no use of the class can be part of an order. */
  public static boolean mayMatter(String name) {
    Initialiser known = named(name);
    return known != null
        ? known.watched || !known.isFinished()
        : (plain[(name.hashCode() & PLAIN_BITS - 1) / Long.SIZE] & 1L << name.hashCode()) == 0;
  }

  String binaryName() {
    return name.replace('/', '.');
  }

  /** Its id as a resource, once the log can tell what that stands for. */
  long labelled() {
    long resource = Shim.NO_ADDRESS | id;
    if (!labelled) {
      Shim.label(Shim.CLASS, resource, binaryName());
      labelled = true;
    }
    return resource;
  }
}
