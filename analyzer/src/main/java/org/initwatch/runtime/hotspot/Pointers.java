package org.initwatch.runtime.hotspot;

import java.util.Map;
import org.initwatch.process.Memory;

/** How one JVM encodes references and object headers, which its options decide at start-up. */
final class Pointers {
  private static final int COMPACT_CLASS_SHIFT = 42;

  private final Memory memory;
  private final VmStructs vm;
  private final boolean narrowReferences;
  private final boolean narrowClasses;
  private final boolean compactHeaders;
  private final boolean coloured;
  private final long referenceBase;
  private final int referenceShift;
  private final long classBase;
  private final int classShift;

  Pointers(Memory memory, VmStructs vm) {
    this.memory = memory;
    this.vm = vm;
    Map<String, Long> options = vm.options();
    narrowReferences = isOn(options, "UseCompressedOops");
    narrowClasses = isOn(options, "UseCompressedClassPointers");
    compactHeaders = isOn(options, "UseCompactObjectHeaders");
    coloured = isOn(options, "UseZGC");
    referenceBase = vm.word(0, "CompressedOops::_base", "CompressedOops::_narrow_oop._base");
    referenceShift = vm.integer(0, "CompressedOops::_shift", "CompressedOops::_narrow_oop._shift");
    classBase =
        vm.word(
            0, "CompressedKlassPointers::_base", "CompressedKlassPointers::_narrow_klass._base");
    classShift =
        vm.integer(
            0, "CompressedKlassPointers::_shift", "CompressedKlassPointers::_narrow_klass._shift");
  }

  int referenceSize() {
    return narrowReferences ? 4 : 8;
  }

  /** The object that a field or an array element refers to. */
  long inHeap(long slot) {
    return narrowReferences ? widen(memory.integer(slot)) : uncolour(memory.word(slot));
  }

  /** The object behind the {@code OopHandle} or {@code WeakHandle} at an address. */
  long behindHandle(long handle) {
    return uncolour(memory.word(memory.word(handle)));
  }

  long widen(int narrow) {
    return narrow == 0 ? 0 : referenceBase + (Integer.toUnsignedLong(narrow) << referenceShift);
  }

  long classOf(long object) {
    if (object == 0) {
      return 0;
    }
    if (compactHeaders) {
      return classBase + (memory.word(object) >>> COMPACT_CLASS_SHIFT << classShift);
    }
    return narrowClasses
        ? classBase + (Integer.toUnsignedLong(memory.integer(object + 8)) << classShift)
        : memory.word(object + 8);
  }

  int arrayLength(long array) {
    return memory.integer(array + (compactHeaders ? 8 : narrowClasses ? 12 : 16));
  }

  long firstElement(long array) {
    int headerSize = vm.integer(classOf(array), "Klass::_layout_helper") >> 16 & 0xff;
    return array + headerSize;
  }

  // ZGC repairs a reference only when the program loads it. One that it has not repaired may lead
  // to an old copy of the object, and so to a lock's former owner: better to see nothing.
  private long uncolour(long pointer) {
    if (!coloured) {
      return pointer;
    }
    long globals = vm.word(0, "ZGlobalsForVMStructs::_instance_p");
    if (vm.has("ZGlobalsForVMStructs::_ZPointerLoadShift")) {
      long stale = memory.word(vm.word(globals, "ZGlobalsForVMStructs::_ZPointerLoadBadMask"));
      long shift = memory.word(vm.word(globals, "ZGlobalsForVMStructs::_ZPointerLoadShift"));
      return (pointer & stale) == 0 ? pointer >>> shift : 0;
    }
    long stale = memory.word(vm.word(globals, "ZGlobalsForVMStructs::_ZAddressBadMask"));
    return (pointer & stale) == 0 ? pointer : 0;
  }

  private boolean isOn(Map<String, Long> options, String name) {
    Long value = options.get(name);
    return value != null && memory.bytes(value, 1).get(0) != 0;
  }
}
