package org.initwatch.runtime.cpython;

import static org.initwatch.runtime.cpython.DamagedObjectException.unlessDamaged;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.initwatch.process.Memory;

/** Reads dictionaries, and the attributes of objects. */
final class PyDicts {
  private static final int ENTRY_LIMIT = 1 << 16;

  // In PyDictKeysObject, which no header has before 3.11.
  private static final int OLD_SIZE = 8;
  private static final int OLD_COUNT = 32;
  private static final int OLD_INDICES = 40;
  private static final int LOG_INDEX_BYTES = 9;
  private static final int KIND = 10;

  // In PyDictValues, from 3.13.
  private static final int CAPACITY = 0;
  private static final int IS_VALID = 3;

  // In PyMemberDef, which begins with its name.
  private static final int MEMBER_BYTES = 40;
  private static final int MEMBER_TYPE = 8;
  private static final int MEMBER_OFFSET = 16;
  private static final int HOLDS_OBJECT = 16;
  private static final int SLOT_LIMIT = 1024;

  private final PyObjects objects;
  private final PythonLayout layout;
  private final Memory memory;
  private final Map<Long, Map<Long, Long>> known = new HashMap<>();
  private final Map<Long, Map<String, Long>> knownAttributes = new HashMap<>();

  private final Map<Long, Map<String, Long>> slots = new HashMap<>();

  PyDicts(PyObjects objects) {
    this.objects = objects;
    this.layout = objects.layout();
    this.memory = objects.memory();
  }

  /** The values of a dictionary by the addresses of their keys; empty if it cannot be read. */
  Map<Long, Long> entries(long dict) {
    return !objects.typeOf(dict).has(PyObjects.Flag.DICT)
        ? Map.of()
        : known.computeIfAbsent(
            dict,
            unused ->
                unlessDamaged(
                        () ->
                            read(
                                objects.word(dict, Field.DICT_KEYS),
                                objects.word(dict, Field.DICT_VALUES)))
                    .orElse(Map.of()));
  }

  /** The same by the keys' texts. */
  Map<String, Long> byName(long dict) {
    return named(entries(dict));
  }

  /** Zero if the object has no such attribute of its own. */
  long attribute(long object, String name) {
    return attributes(object).getOrDefault(name, 0L);
  }

  Map<String, Long> attributes(long object) {
    return knownAttributes.computeIfAbsent(
        object,
        unused ->
            unlessDamaged(() -> withSlots(named(attributeEntries(object)), object))
                .orElse(Map.of()));
  }

  private Map<String, Long> withSlots(Map<String, Long> attributes, long object) {
    PyObjects.PyType type = objects.typeOf(object);
    if (type.has(PyObjects.Flag.HEAP_TYPE)) {
      slots
          .computeIfAbsent(type.address(), this::slotsOf)
          .forEach((name, offset) -> attributes.put(name, memory.word(object + offset)));
    }
    return attributes;
  }

  /** The offsets of what a class and its bases list in {@code __slots__}. */
  private Map<String, Long> slotsOf(long type) {
    Map<String, Long> offsets = new LinkedHashMap<>();
    int read = 0;
    for (long at = type; at != 0; at = objects.word(at, Field.TYPE_BASE)) {
      PyObjects.count(++read, SLOT_LIMIT);
      for (long member = objects.word(at, Field.TYPE_MEMBERS);
          memory.word(member) != 0;
          member += MEMBER_BYTES) {
        PyObjects.count(++read, SLOT_LIMIT);
        if (memory.integer(member + MEMBER_TYPE) == HOLDS_OBJECT) {
          offsets.putIfAbsent(
              memory.text(memory.word(member), 80), memory.word(member + MEMBER_OFFSET));
        }
      }
    }
    return offsets;
  }

  private Map<String, Long> named(Map<Long, Long> entries) {
    Map<String, Long> named = new LinkedHashMap<>();
    entries.forEach((key, value) -> named.put(objects.text(key), value));
    return named;
  }

  // From 3.11 an object's values stand alone, or inside it, until someone asks for its __dict__.
  private Map<Long, Long> attributeEntries(long object) {
    PyObjects.PyType type = objects.typeOf(object);
    if (type.address() == 0) {
      return Map.of();
    }
    if (layout.minor() < 11 || !type.has(PyObjects.Flag.MANAGED_DICT)) {
      long offset = objects.word(type.address(), Field.TYPE_DICT_OFFSET);
      return offset > 0 ? entries(memory.word(object + offset)) : Map.of();
    }
    long dict = memory.word(object - (layout.isFreeThreaded() ? 8 : 24));
    long values = 0;
    if (layout.minor() == 11) {
      values = memory.word(object - 32);
    } else if (layout.minor() == 12) {
      values = dict % 2 == 1 ? dict + 1 : 0;
    } else if (type.has(PyObjects.Flag.INLINE_VALUES)) {
      long inline = object + objects.word(type.address(), Field.TYPE_SIZE);
      values = objects.byteAt(inline + IS_VALID) == 0 ? 0 : inline;
    }
    return values == 0
        ? entries(dict)
        : read(objects.word(type.address(), Field.TYPE_KEYS), values);
  }

  /** {@code values} is zero where the entries have their own. */
  private Map<Long, Long> read(long keys, long values) {
    boolean isOld = layout.minor() < 11;
    int count =
        PyObjects.count(
            isOld ? memory.word(keys + OLD_COUNT) : objects.word(keys, Field.KEYS_COUNT),
            ENTRY_LIMIT);
    if (values != 0 && layout.minor() >= 13) {
      count = Math.min(count, objects.byteAt(values + CAPACITY));
    }
    // An entry is a hash, a key and a value. One with a text for its key may lack the hash.
    int width = isOld || objects.byteAt(keys + KIND) == 0 ? 3 : 2;
    List<Long> entries = objects.words(firstEntry(keys), count * width);
    List<Long> apart =
        values == 0
            ? List.of()
            : objects.words(values + (isOld ? 0 : layout.of(Field.VALUES_ITEMS)), count);
    Map<Long, Long> found = new LinkedHashMap<>();
    for (int i = 0; i < count; i++) {
      long value = values == 0 ? entries.get(width * (i + 1) - 1) : apart.get(i);
      if (value != 0) {
        found.put(entries.get(width * (i + 1) - 2), value);
      }
    }
    return found;
  }

  private long firstEntry(long keys) {
    if (layout.minor() >= 11) {
      return keys + layout.of(Field.KEYS_INDICES) + (1L << objects.byteAt(keys + LOG_INDEX_BYTES));
    }
    long size = memory.word(keys + OLD_SIZE);
    return keys + OLD_INDICES + size * (size <= 0xff ? 1 : size <= 0xffff ? 2 : 4);
  }
}
