package org.initwatch.runtime.hotspot;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.initwatch.process.Memory;

/** The code that HotSpot has generated: compiled methods and stubs, each in a blob. */
final class CodeCache {
  private static final int FREE_SEGMENT = 0xff;
  private static final int STEP_LIMIT = 10_000;
  private static final int INLINING_LIMIT = 64;

  private final Memory memory;
  private final VmStructs vm;
  private final Metadata metadata;

  /**
   * One of the methods, inlined or not, that a compiled frame is in.
   *
   * @param locals the address of a coded list of where its local variables are, or zero
   * @param monitors the same for the objects it has locked
   */
  record Scope(long method, int bytecode, long locals, long monitors) {}

  CodeCache(Memory memory, VmStructs vm, Metadata metadata) {
    this.memory = memory;
    this.vm = vm;
    this.metadata = metadata;
  }

  /** The blob around a program counter, or zero. */
  long blobAt(long pc) {
    long heaps = vm.word(0, "CodeCache::_heaps");
    int count = Math.min(vm.integer(heaps, "GrowableArrayBase::_len"), 8);
    for (long i = 0; i < count; i++) {
      long heap = memory.word(vm.word(heaps, "GrowableArray<int>::_data") + 8 * i);
      long space = heap + vm.at("CodeHeap::_memory");
      long low = vm.word(space, "VirtualSpace::_low");
      if (pc >= low && pc < vm.word(space, "VirtualSpace::_high")) {
        return blobIn(heap, low, pc);
      }
    }
    return 0;
  }

  long frameSize(long blob) {
    return 8L * vm.integer(blob, "CodeBlob::_frame_size");
  }

  boolean isCompiledMethod(long blob) {
    return vm.has("CodeBlob::_kind")
        ? isKind(blob, "CodeBlobKind::Nmethod")
        : vm.integer(blob, "CodeBlob::_header_size") == vm.size("nmethod");
  }

  /** Whether native code enters Java here through the foreign function API. */
  boolean isUpcall(long blob) {
    return vm.has("UpcallStub::_frame_data_offset") && isKind(blob, "CodeBlobKind::Upcall");
  }

  /** The methods at a call site in a compiled method, innermost first. */
  List<Scope> scopes(long blob, long pc) {
    List<Scope> scopes = new ArrayList<>();
    Tables tables = tables(blob);
    int offset = scopeOffset(tables, pc - tables.code());
    while (offset > 0 && scopes.size() < INLINING_LIMIT) {
      PackedInts scope = metadata.packed(tables.scopes() + offset, 32);
      offset = scope.next();
      long method = memory.word(tables.methods() + 8L * (scope.next() - 1));
      int bytecode = scope.next() - 1;
      int locals = scope.next();
      scope.next(); // operand stack
      int monitors = scope.next();
      scopes.add(
          new Scope(
              method,
              bytecode,
              locals > 0 ? tables.scopes() + locals : 0,
              monitors > 0 ? tables.scopes() + monitors : 0));
    }
    if (scopes.isEmpty()) {
      scopes.add(new Scope(vm.word(blob, "nmethod::_method", "CompiledMethod::_method"), 0, 0, 0));
    }
    return scopes;
  }

  private record Tables(long code, long sites, long sitesEnd, long scopes, long methods) {}

  private Tables tables(long blob) {
    if (vm.has("CompiledMethod::_scopes_data_begin")) {
      return new Tables(
          vm.word(blob, "CodeBlob::_code_begin"),
          blob + vm.integer(blob, "nmethod::_scopes_pcs_offset"),
          blob + vm.integer(blob, "nmethod::_dependencies_offset"),
          vm.word(blob, "CompiledMethod::_scopes_data_begin"),
          blob + vm.integer(blob, "nmethod::_metadata_offset"));
    }
    long data = vm.word(blob, "nmethod::_immutable_data");
    long scopes = data + vm.integer(blob, "nmethod::_scopes_data_offset");
    return new Tables(
        blob + vm.integer(blob, "CodeBlob::_code_offset"),
        data + vm.integer(blob, "nmethod::_scopes_pcs_offset"),
        scopes,
        scopes,
        vm.has("CodeBlob::_mutable_data")
            ? vm.word(blob, "CodeBlob::_mutable_data")
                + vm.integer(blob, "CodeBlob::_relocation_size")
            : blob
                + vm.integer(blob, "CodeBlob::_data_offset")
                + vm.unsignedShort(blob, "nmethod::_metadata_offset"));
  }

  private int scopeOffset(Tables tables, long pcOffset) {
    int size = (int) vm.size("PcDesc");
    int length = (int) Math.max(0, Math.min(tables.sitesEnd() - tables.sites(), 1 << 20));
    ByteBuffer sites = memory.bytes(tables.sites(), length);
    for (int at = 0; at + size <= length; at += size) {
      if (sites.getInt(at + (int) vm.at("PcDesc::_pc_offset")) == pcOffset) {
        return sites.getInt(at + (int) vm.at("PcDesc::_scope_decode_offset"));
      }
    }
    return 0;
  }

  private boolean isKind(long blob, String kind) {
    return vm.unsignedByte(blob, "CodeBlob::_kind") == vm.constant(kind);
  }

  // Each byte of the segment map says how far back to hop towards the start of its block.
  private long blobIn(long heap, long low, long pc) {
    int shift = vm.integer(heap, "CodeHeap::_log2_segment_size");
    long map = vm.word(heap + vm.at("CodeHeap::_segmap"), "VirtualSpace::_low");
    long segment = (pc - low) >> shift;
    for (int steps = 0; steps < STEP_LIMIT; steps++) {
      int hop = memory.bytes(map + segment, 1).get(0) & 0xff;
      if (hop == FREE_SEGMENT) {
        return 0;
      }
      if (hop == 0) {
        return low + (segment << shift) + vm.size("HeapBlock");
      }
      segment -= hop;
    }
    return 0;
  }
}
