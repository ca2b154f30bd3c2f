package org.initwatch.runtime.hotspot;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.initwatch.process.Memory;

/** Java objects, by address. Zero is null, and what null or a missing field yields. */
final class Heap {
  private static final int TEXT_LIMIT = 512;
  private static final int SET_LIMIT = 20_000;

  private final Memory memory;
  private final VmStructs vm;
  private final Pointers pointers;
  private final Metadata metadata;

  Heap(Memory memory, VmStructs vm, Pointers pointers, Metadata metadata) {
    this.memory = memory;
    this.vm = vm;
    this.pointers = pointers;
    this.metadata = metadata;
  }

  String className(long object) {
    return object == 0 ? "" : metadata.className(pointers.classOf(object));
  }

  boolean isA(long object, String className) {
    return metadata.lineage(pointers.classOf(object)).stream()
        .anyMatch(klass -> metadata.className(klass).equals(className));
  }

  long reference(long object, String field) {
    long slot = slot(object, field);
    return slot == 0 ? 0 : pointers.inHeap(slot);
  }

  long longField(long object, String field) {
    return memory.word(slot(object, field));
  }

  int intField(long object, String field) {
    return memory.integer(slot(object, field));
  }

  boolean flag(long object, String field) {
    return memory.bytes(slot(object, field), 1).get(0) != 0;
  }

  /** The {@code java.lang.Class} object of a class. */
  long mirror(long klass) {
    return pointers.behindHandle(metadata.mirrorHandle(klass));
  }

  long staticReference(long klass, String field) {
    int offset = metadata.fieldOffset(klass, field);
    return offset == 0 ? 0 : pointers.inHeap(mirror(klass) + offset);
  }

  /** An object as a report names it: {@code Player.class}, or its type. */
  String describe(long object) {
    String name = className(object);
    if (!name.equals("java.lang.Class")) {
      return name;
    }
    long klass = memory.word(object + vm.integer(0, "java_lang_Class::_klass_offset"));
    return metadata.className(klass) + ".class";
  }

  String text(long string) {
    long bytes = reference(string, "value");
    if (bytes == 0) {
      return "";
    }
    int length = Math.max(0, Math.min(pointers.arrayLength(bytes), TEXT_LIMIT));
    boolean latin1 = memory.bytes(slot(string, "coder"), 1).get(0) == 0;
    return new String(
        memory.bytes(pointers.firstElement(bytes), length).array(),
        latin1 ? StandardCharsets.ISO_8859_1 : StandardCharsets.UTF_16LE);
  }

  /** The members of a {@code ConcurrentHashMap.newKeySet()}, up to a limit. */
  List<Long> members(long keySet) {
    return entries(reference(keySet, "map")).stream().map(node -> reference(node, "key")).toList();
  }

  /** The entries of a {@code ConcurrentHashMap} or a {@code Hashtable}, up to a limit. */
  List<Long> entries(long map) {
    List<Long> entries = new ArrayList<>();
    for (long bin : elements(reference(map, "table"))) {
      long inTree = reference(bin, "first");
      for (long node = inTree == 0 ? bin : inTree;
          node != 0 && entries.size() < SET_LIMIT;
          node = reference(node, "next")) {
        entries.add(node);
      }
    }
    return entries;
  }

  /** The objects in an array, up to a limit. */
  List<Long> elements(long array) {
    List<Long> elements = new ArrayList<>();
    int length = array == 0 ? 0 : Math.min(pointers.arrayLength(array), 4 * SET_LIMIT);
    long first = array == 0 ? 0 : pointers.firstElement(array);
    for (long i = 0; i < length; i++) {
      long element = pointers.inHeap(first + i * pointers.referenceSize());
      if (element != 0) {
        elements.add(element);
      }
    }
    return elements;
  }

  private long slot(long object, String field) {
    int offset = object == 0 ? 0 : metadata.fieldOffset(pointers.classOf(object), field);
    return offset == 0 ? 0 : object + offset;
  }
}
