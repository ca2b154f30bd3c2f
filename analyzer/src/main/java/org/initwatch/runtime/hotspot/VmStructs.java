package org.initwatch.runtime.hotspot;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.initwatch.process.Memory;

/**
 * The tables in which HotSpot describes its own C++ types to debuggers.
 *
 * <p>Fields are named {@code Type::_field}. Fields move and are renamed between releases, so each
 * look-up takes every name that the field has had.
 */
final class VmStructs {
  private static final int ENTRY_LIMIT = 10_000;
  private static final int NAME_LIMIT = 128;

  private final Memory memory;
  private final ToLongFunction<String> exported;
  private final Map<String, Long> fields = new HashMap<>();
  private final Map<String, Long> sizes = new HashMap<>();
  private final Map<String, Integer> constants = new HashMap<>();

  /** {@code exported} gives the address of a symbol of libjvm, or zero. */
  VmStructs(Memory memory, ToLongFunction<String> exported) {
    this.memory = memory;
    this.exported = exported;
    readFields();
    readSizes();
    readConstants();
  }

  boolean has(String field) {
    return fields.containsKey(field);
  }

  /** The offset of an instance field, or the address of a static one. */
  long at(String... names) {
    for (String name : names) {
      Long found = fields.get(name);
      if (found != null) {
        return found;
      }
    }
    throw new UnknownLayoutException(names[0]);
  }

  /** A pointer-sized field of the structure at {@code base}; zero is the base of static fields. */
  long word(long base, String... names) {
    return memory.word(base + at(names));
  }

  int integer(long base, String... names) {
    return memory.integer(base + at(names));
  }

  int unsignedShort(long base, String... names) {
    return memory.bytes(base + at(names), 2).getChar(0);
  }

  int unsignedByte(long base, String... names) {
    return memory.bytes(base + at(names), 1).get(0) & 0xff;
  }

  long size(String type) {
    Long size = sizes.get(type);
    if (size == null) {
      throw new UnknownLayoutException(type);
    }
    return size;
  }

  int constant(String name) {
    Integer value = constants.get(name);
    if (value == null) {
      throw new UnknownLayoutException(name);
    }
    return value;
  }

  /** The feature release, such as 17. */
  int release() {
    return integer(0, "Abstract_VM_Version::_vm_major_version");
  }

  /** Up to Java 8, whose HotSpot calls itself 25, a version had no such third part. */
  boolean isOlderThan(int release) {
    return !has("Abstract_VM_Version::_vm_security_version") || release() < release;
  }

  /** Every {@code -XX} option's name, and the address of its value. */
  Map<String, Long> options() {
    Map<String, Long> options = new HashMap<>();
    long count = Math.min(word(0, "JVMFlag::numFlags"), ENTRY_LIMIT);
    long flag = word(0, "JVMFlag::flags");
    for (int i = 0; i < count; i++, flag += size("JVMFlag")) {
      options.put(text(word(flag, "JVMFlag::_name")), word(flag, "JVMFlag::_addr"));
    }
    return options;
  }

  private void readFields() {
    int type = layout("StructEntryTypeNameOffset");
    int name = layout("StructEntryFieldNameOffset");
    int isStatic = layout("StructEntryIsStaticOffset");
    int offset = layout("StructEntryOffsetOffset");
    int address = layout("StructEntryAddressOffset");
    forEachEntry(
        "Struct",
        type,
        (typeName, entry) ->
            fields.put(
                typeName + "::" + text(entry.getLong(name)),
                entry.getLong(entry.getInt(isStatic) != 0 ? address : offset)));
  }

  private void readSizes() {
    int size = layout("TypeEntrySizeOffset");
    forEachEntry(
        "Type",
        layout("TypeEntryTypeNameOffset"),
        (name, entry) -> sizes.put(name, entry.getLong(size)));
  }

  private void readConstants() {
    int value = layout("IntConstantEntryValueOffset");
    forEachEntry(
        "IntConstant",
        layout("IntConstantEntryNameOffset"),
        (name, entry) -> constants.put(name, entry.getInt(value)));
  }

  private interface EntryReader {
    void read(String name, ByteBuffer entry);
  }

  private void forEachEntry(String table, int nameOffset, EntryReader reader) {
    int stride = layout(table + "EntryArrayStride");
    long start = memory.word(exported.applyAsLong("gHotSpotVM" + table + "s"));
    if (start == 0 || stride == 0) {
      throw new UnknownLayoutException("gHotSpotVM" + table + "s");
    }
    for (long i = 0; i < ENTRY_LIMIT; i++) {
      ByteBuffer entry = memory.bytes(start + i * stride, stride);
      if (entry.getLong(nameOffset) == 0) {
        return;
      }
      reader.read(text(entry.getLong(nameOffset)), entry);
    }
  }

  /** A stride, or an offset in an entry; all of them fit in a byte. */
  private int layout(String name) {
    return memory.integer(exported.applyAsLong("gHotSpotVM" + name)) & 0xff;
  }

  private String text(long address) {
    return memory.text(address, NAME_LIMIT);
  }
}
