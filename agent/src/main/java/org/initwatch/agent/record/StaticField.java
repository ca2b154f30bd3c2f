package org.initwatch.agent.record;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A static field that woven code reads, which makes it wait for the initialiser of its class. */
public final class StaticField {
  private static final Object TABLE_LOCK = new Object();
  private static final Map<String, Integer> ids = new HashMap<>();
  private static volatile StaticField[] table = new StaticField[256];

  private final String owner;
  private final String name;
  private boolean isResolved;
  private @Nullable Initialiser initialiser;

  private StaticField(String owner, String name) {
    this.owner = owner;
    this.name = name;
  }

  public static int idOf(String owner, String name) {
    String key = owner + '.' + name;
    synchronized (TABLE_LOCK) {
      Integer known = ids.get(key);
      if (known != null) {
        return known;
      }
      int id = ids.size();
      StaticField[] all = id < table.length ? table : Arrays.copyOf(table, 2 * id);
      all[id] = new StaticField(owner, name);
      table = all;
      ids.put(key, id);
      return id;
    }
  }

  /** For a field that has just been read, so that its class is loaded. */
  static @Nullable Initialiser initialiserOf(int id) {
    StaticField field = table[id];
    if (!field.isResolved) {
      Initialiser named = Initialiser.named(field.owner);
      field.initialiser = named == null ? null : named.declaring(field.name);
      field.isResolved = true;
    }
    return field.initialiser;
  }
}
