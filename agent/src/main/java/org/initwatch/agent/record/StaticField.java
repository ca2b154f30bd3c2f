package org.initwatch.agent.record;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A static field that woven code reads, which makes it wait for the initialiser of its class. */
public final class StaticField {
  public static final int NONE = -1;
  private static final int LIMIT = 1 << 17;

  /** Fewer than make the JVM compile a loop fully. */
  private static final int WATCHED_READS = 4_000;

  /** Set once a read needs no more watching, so that compiled code has nothing left of the hook. */
  @Stable private static final boolean[] settled = new boolean[LIMIT];

  private static final Object TABLE_LOCK = new Object();
  private static final Map<String, Integer> ids = new HashMap<>();
  private static volatile StaticField[] table = new StaticField[256];

  private final String owner;
  private final String name;
  private int reads;
  private @Nullable Initialiser initialiser;

  private StaticField(String owner, String name) {
    this.owner = owner;
    this.name = name;
  }

  /** One for each class that reads it, or {@link #NONE}. */
  public static int idOf(String reader, String owner, String name) {
    String key = reader + '.' + owner + '.' + name;
    synchronized (TABLE_LOCK) {
      Integer known = ids.get(key);
      if (known != null || ids.size() == LIMIT) {
        return known == null ? NONE : known;
      }
      int id = ids.size();
      StaticField[] all = id < table.length ? table : Arrays.copyOf(table, 2 * id);
      all[id] = new StaticField(owner, name);
      table = all;
      ids.put(key, id);
      return id;
    }
  }

  public static boolean isSettled(int id) {
    return settled[id];
  }

  /** For a field that has just been read, so that its class is loaded. */
  static @Nullable Initialiser initialiserOf(int id) {
    StaticField field = table[id];
    if (field.initialiser == null) {
      Initialiser named = Initialiser.named(field.owner);
      field.initialiser = named == null ? null : named.declaring(field.name);
    }
    Initialiser initialiser = field.initialiser;
    field.reads++;
    if (initialiser == null
        || (initialiser.isFinished() && (!initialiser.watched || field.reads > WATCHED_READS))) {
      settled[id] = true;
    }
    return initialiser;
  }
}
