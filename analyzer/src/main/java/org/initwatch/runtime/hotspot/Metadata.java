package org.initwatch.runtime.hotspot;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.initwatch.event.Printable;
import org.initwatch.process.Memory;

/**
 * Classes and methods, by the address of their {@code Klass} and {@code Method}.
 *
 * <p>Classes can be unloaded and their addresses reused, so an instance serves one look at the JVM.
 */
final class Metadata {
  private static final int CLASS_LIMIT = 500_000;
  private static final int DEPTH_LIMIT = 100;
  private static final int TABLE_LIMIT = 1 << 16;

  private final Memory memory;
  private final VmStructs vm;
  private final int release;
  private final Map<Long, String> names = new HashMap<>();
  private final Map<Long, Method> methods = new HashMap<>();
  private final Map<Long, Map<String, Integer>> fields = new HashMap<>();
  private final Map<Long, Map<String, Integer>> ownFields = new HashMap<>();

  /** {@code code} is the address of the first bytecode; the line table follows the last. */
  record Method(
      long klass,
      String className,
      String name,
      String file,
      int access,
      long code,
      int codeSize,
      boolean hasLines) {

    boolean is(String inClass, String named) {
      return name.equals(named) && className.equals(inClass);
    }
  }

  Metadata(Memory memory, VmStructs vm) {
    this.memory = memory;
    this.vm = vm;
    this.release = vm.release();
  }

  PackedInts packed(long address, int length) {
    ByteBuffer bytes = memory.upTo(address, Math.max(0, Math.min(length, TABLE_LIMIT)));
    byte[] table = new byte[bytes.limit()];
    bytes.get(0, table);
    return new PackedInts(table, release);
  }

  /** The binary name, such as {@code java.util.Map$Entry}; empty if this is no class. */
  String className(long klass) {
    return names.computeIfAbsent(
        klass, unused -> symbol(vm.word(klass, "Klass::_name")).replace('/', '.'));
  }

  /** The class and its superclasses, nearest first. */
  List<Long> lineage(long klass) {
    List<Long> lineage = new ArrayList<>();
    for (long each = klass;
        each != 0 && lineage.size() < DEPTH_LIMIT;
        each = vm.word(each, "Klass::_super")) {
      lineage.add(each);
    }
    return lineage;
  }

  /** Where the handle of its {@code java.lang.Class} object is. */
  long mirrorHandle(long klass) {
    return klass + vm.at("Klass::_java_mirror");
  }

  /** The {@code JavaThread} that is initialising the class, or zero. */
  long initialiser(long klass) {
    boolean isInstanceClass = vm.integer(klass, "Klass::_layout_helper") > 0;
    return isInstanceClass
            && vm.unsignedByte(klass, "InstanceKlass::_init_state")
                == vm.constant("InstanceKlass::being_initialized")
        ? vm.word(klass, "InstanceKlass::_init_thread")
        : 0;
  }

  /** Every loaded class. */
  List<Long> classes() {
    List<Long> classes = new ArrayList<>();
    int steps = 0;
    for (long loader = vm.word(0, "ClassLoaderDataGraph::_head");
        loader != 0 && steps++ < CLASS_LIMIT;
        loader = vm.word(loader, "ClassLoaderData::_next")) {
      for (long klass = vm.word(loader, "ClassLoaderData::_klasses");
          klass != 0 && steps++ < CLASS_LIMIT;
          klass = vm.word(klass, "Klass::_next_link")) {
        classes.add(klass);
      }
    }
    return classes;
  }

  Method method(long address) {
    return methods.computeIfAbsent(address, this::readMethod);
  }

  /** The source line of a bytecode, or zero. */
  int line(Method method, int index) {
    if (!method.hasLines()) {
      return 0;
    }
    PackedInts table = packed(method.code() + method.codeSize(), 64 + 2 * method.codeSize());
    int start = 0;
    int line = 0;
    int bestStart = -1;
    int bestLine = 0;
    for (int pair = table.nextByte(); pair != 0; pair = table.nextByte()) {
      start += pair == 0xff ? table.nextSigned() : pair >> 3;
      line += pair == 0xff ? table.nextSigned() : pair & 7;
      // Code that an agent put before the first line counts as that line.
      bestLine = bestLine == 0 ? line : bestLine;
      if (start <= Math.max(index, 0) && start >= bestStart) {
        bestStart = start;
        bestLine = line;
      }
    }
    return bestLine;
  }

  /**
   * The offset of a field in an instance or, if static, in the mirror; zero if there is none. The
   * topmost declaration wins, so that no subclass can hide a field of the JDK's.
   */
  int fieldOffset(long klass, String name) {
    return fields
        .computeIfAbsent(klass, unused -> readFields(lineage(klass)))
        .getOrDefault(name, 0);
  }

  /** The same for a field that the class itself declares. */
  int ownFieldOffset(long klass, String name) {
    return ownFields
        .computeIfAbsent(klass, unused -> readFields(List.of(klass)))
        .getOrDefault(name, 0);
  }

  private Map<String, Integer> readFields(List<Long> classes) {
    Map<String, Integer> offsets = new HashMap<>();
    for (long each : classes) {
      if (vm.has("InstanceKlass::_fields")) {
        readFieldArray(each, offsets);
      } else {
        readFieldStream(each, offsets);
      }
    }
    return offsets;
  }

  private void readFieldArray(long klass, Map<String, Integer> offsets) {
    int count = vm.unsignedShort(klass, "InstanceKlass::_java_fields_count");
    int size = 2 * vm.constant("FieldInfo::field_slots");
    long pool = vm.word(klass, "InstanceKlass::_constants");
    ByteBuffer table =
        memory.bytes(
            vm.word(klass, "InstanceKlass::_fields") + vm.at("Array<u2>::_data"), count * size);
    for (int at = 0; at < table.limit(); at += size) {
      int name = table.getChar(at + 2 * vm.constant("FieldInfo::name_index_offset"));
      int tagged = table.getInt(at + 2 * vm.constant("FieldInfo::low_packed_offset"));
      offsets.put(poolText(pool, name), tagged >> vm.constant("FIELDINFO_TAG_SIZE"));
    }
  }

  private void readFieldStream(long klass, Map<String, Integer> offsets) {
    long pool = vm.word(klass, "InstanceKlass::_constants");
    long array = vm.word(klass, "InstanceKlass::_fieldinfo_stream");
    PackedInts stream = packed(array + vm.at("Array<u1>::_data"), memory.integer(array));
    int declared = stream.next();
    int injected = stream.next();
    int flagsWithValue =
        1 << vm.constant("FieldInfo::FieldFlags::_ff_initialized")
            | 1 << vm.constant("FieldInfo::FieldFlags::_ff_generic")
            | 1 << vm.constant("FieldInfo::FieldFlags::_ff_contended");
    for (int i = 0; i < declared + injected && stream.hasMore(); i++) {
      int name = stream.next();
      stream.next(); // signature
      int offset = stream.next();
      stream.next(); // access
      for (int values = Integer.bitCount(stream.next() & flagsWithValue); values > 0; values--) {
        stream.next();
      }
      offsets.put(
          i < declared
              ? poolText(pool, name)
              : symbol(memory.word(vm.at("Symbol::_vm_symbols[0]") + 8L * name)),
          offset);
    }
  }

  private Method readMethod(long address) {
    long constant = vm.word(address, "Method::_constMethod");
    long pool = vm.word(constant, "ConstMethod::_constants");
    long klass = vm.word(pool, "ConstantPool::_pool_holder");
    int file = vm.unsignedShort(pool, "ConstantPool::_source_file_name_index");
    return new Method(
        klass,
        className(klass),
        poolText(pool, vm.unsignedShort(constant, "ConstMethod::_name_index")),
        file == 0 ? "" : poolText(pool, file),
        vm.unsignedShort(address, "Method::_access_flags"),
        constant + vm.size("ConstMethod"),
        vm.unsignedShort(constant, "ConstMethod::_code_size"),
        (vm.unsignedByte(constant, "ConstMethod::_flags", "ConstMethod::_flags._flags") & 1) != 0);
  }

  private String poolText(long pool, int index) {
    return symbol(memory.word(pool + vm.size("ConstantPool") + 8L * index));
  }

  private String symbol(long address) {
    int length = Math.min(vm.unsignedShort(address, "Symbol::_length"), 1024);
    return Printable.of(memory.bytes(address + vm.at("Symbol::_body"), length).array(), 0, length);
  }
}
