package org.initwatch.runtime.hotspot;

import java.util.ArrayList;
import java.util.List;
import org.initwatch.process.AddressSpace;
import org.initwatch.process.Memory;
import org.initwatch.process.UnreadableMemoryException;
import org.initwatch.runtime.hotspot.JavaStack.Registers;
import org.jspecify.annotations.Nullable;

/**
 * Walks Java frames, from the anchor that a thread leaves whenever it stops running Java code. A
 * thread that is running Java code has none, and gets an empty stack.
 */
final class JavaStackWalker {
  private static final int FRAME_LIMIT = 1_024;
  private static final int MONITOR_LIMIT = 32;

  // Words from a frame pointer. The VM's tables leave most of these out.
  private static final int SENDER_SP = -1;
  private static final int METHOD = -3;
  private static final Slots X86_64 = new Slots(-7, -8, -9, -6);
  private static final Slots AARCH64 = new Slots(-8, -9, -10, -8);

  // How a compiled frame's records say where a value is.
  private static final int VALUE_AT_LOCATION = 0;
  private static final int VALUE_CONSTANT_OBJECT = 2;
  private static final int STACK_REFERENCE = 2;
  private static final int STACK_NARROW_REFERENCE = 3;

  private final AddressSpace space;
  private final Slots slots;
  private final Memory memory;
  private final VmStructs vm;
  private final Pointers pointers;
  private final Metadata metadata;
  private final CodeCache code;
  private final long interpreterStart;
  private final long interpreterEnd;
  private final long callStubReturn;

  /** Three of an interpreted frame, and one of the frame by which native code calls Java. */
  private record Slots(int locals, int bytecodePointer, int monitors, int callWrapper) {}

  JavaStackWalker(
      AddressSpace space, Memory memory, VmStructs vm, Pointers pointers, Metadata metadata) {
    this.space = space;
    this.slots =
        switch (space.architecture().processor()) {
          case X86_64 -> X86_64;
          case AARCH64 -> AARCH64;
        };
    this.memory = memory;
    this.vm = vm;
    this.pointers = pointers;
    this.metadata = metadata;
    this.code = new CodeCache(memory, vm, metadata);
    long interpreter = vm.word(0, "AbstractInterpreter::_code");
    interpreterStart = vm.word(interpreter, "StubQueue::_stub_buffer");
    interpreterEnd = interpreterStart + vm.integer(interpreter, "StubQueue::_buffer_limit");
    callStubReturn = vm.word(0, "StubRoutines::_call_stub_return_address");
  }

  JavaStack walk(long javaThread) {
    JavaStack stack = new JavaStack(new ArrayList<>(), new ArrayList<>());
    walk(anchored(javaThread + vm.at("JavaThread::_anchor")), Long.MAX_VALUE, stack);
    return stack;
  }

  /** Adds the frames that a virtual thread has left in a chunk of the heap. */
  void walkFrozen(long sp, long end, JavaStack stack) {
    walk(new Registers(returnAddress(sp, -1), sp, pointerSlot(sp - 16, 0)), end, stack);
  }

  private void walk(@Nullable Registers start, long end, JavaStack stack) {
    Registers at = start;
    try {
      for (int i = 0; at != null && at.sp() < end && i < FRAME_LIMIT; i++) {
        Registers caller = step(at, stack);
        at = caller != null && caller.sp() > at.sp() ? caller : null;
      }
    } catch (UnreadableMemoryException moved) {
      // The thread has gone on since its anchor was read. The frames so far stand.
    }
  }

  private @Nullable Registers step(Registers at, JavaStack stack) {
    long fp = at.fp();
    if (at.pc() == callStubReturn) {
      stack.nativeCallers().add(new Registers(returnAddress(fp, 1), fp + 16, slot(fp, 0)));
      long call = slot(fp, slots.callWrapper);
      return anchored(call + vm.at("JavaCallWrapper::_anchor"));
    }
    if (at.pc() >= interpreterStart && at.pc() < interpreterEnd) {
      stack.frames().add(interpreted(at));
      // On Arm a frame takes over the unused end of an interpreted caller's, above its sp.
      long senderSp = Math.max(pointerSlot(fp, SENDER_SP), fp + 16);
      return new Registers(returnAddress(fp, 1), senderSp, pointerSlot(fp, 0));
    }
    long blob = code.blobAt(at.pc());
    if (blob == 0 || code.frameSize(blob) <= 0) {
      return null;
    }
    long sp = at.sp() + code.frameSize(blob);
    Registers caller = new Registers(returnAddress(sp, -1), sp, pointerSlot(sp - 16, 0));
    if (code.isUpcall(blob)) {
      stack.nativeCallers().add(caller);
      return anchored(at.sp() + vm.integer(blob, "UpcallStub::_frame_data_offset"));
    }
    if (code.isCompiledMethod(blob)) {
      for (CodeCache.Scope scope : code.scopes(blob, at.pc())) {
        stack.frames().add(compiled(scope, at.sp()));
      }
    }
    return caller;
  }

  private @Nullable Registers anchored(long anchor) {
    long sp = vm.word(anchor, "JavaFrameAnchor::_last_Java_sp");
    long pc = vm.word(anchor, "JavaFrameAnchor::_last_Java_pc");
    long fp = vm.word(anchor, "JavaFrameAnchor::_last_Java_fp");
    return sp == 0 ? null : new Registers(pc != 0 ? pc : returnAddress(sp, -1), sp, fp);
  }

  private JavaFrame interpreted(Registers at) {
    long fp = at.fp();
    Metadata.Method method = metadata.method(slot(fp, METHOD));
    long bytecode = slot(fp, slots.bytecodePointer) - method.code();
    List<Long> locked = new ArrayList<>(0);
    for (long monitor = pointerSlot(fp, slots.monitors);
        monitor < fp + 8L * slots.monitors && locked.size() < MONITOR_LIMIT;
        monitor += 16) {
      locked.add(vm.word(monitor, "BasicObjectLock::_obj"));
    }
    return new JavaFrame(
        method,
        bytecode >= 0 && bytecode < method.codeSize() ? (int) bytecode : 0,
        at.sp(),
        memory.word(pointerSlot(fp, slots.locals)),
        memory.word(pointerSlot(fp, slots.locals) - Long.BYTES),
        locked);
  }

  private JavaFrame compiled(CodeCache.Scope scope, long sp) {
    long receiver = 0;
    if (scope.locals() != 0) {
      PackedInts locals = metadata.packed(scope.locals(), 16);
      if (locals.next() > 0 && locals.next() == VALUE_AT_LOCATION) {
        receiver = referenceAt(locals.next(), sp);
      }
    }
    List<Long> locked = scope.monitors() == 0 ? List.of() : locked(scope.monitors(), sp);
    return new JavaFrame(
        metadata.method(scope.method()), scope.bytecode(), sp, receiver, 0, locked);
  }

  private List<Long> locked(long monitors, long sp) {
    List<Long> locked = new ArrayList<>();
    PackedInts list = metadata.packed(monitors, 256);
    for (int left = Math.min(list.next(), MONITOR_LIMIT); left > 0; left--) {
      list.next(); // where the lock record is
      int kind = list.next();
      if (kind != VALUE_AT_LOCATION && kind != VALUE_CONSTANT_OBJECT) {
        break;
      }
      int location = list.next();
      locked.add(kind == VALUE_AT_LOCATION ? referenceAt(location, sp) : 0);
      list.nextByte(); // whether the compiler removed the lock
    }
    return locked;
  }

  private long referenceAt(int location, long sp) {
    long address = sp + 4L * (location >>> 5);
    return switch (location & 0x1f) {
      case STACK_REFERENCE -> memory.word(address);
      case STACK_NARROW_REFERENCE -> pointers.widen(memory.integer(address));
      default -> 0;
    };
  }

  private long returnAddress(long base, int index) {
    return space.architecture().withoutSignature(space, slot(base, index));
  }

  private long slot(long base, int index) {
    return memory.word(base + 8L * index);
  }

  // Since virtual threads made frames movable, such a slot may hold a distance in words instead.
  private long pointerSlot(long fp, int index) {
    long value = slot(fp, index);
    return Math.abs(value) < 1 << 20 ? fp + 8 * value : value;
  }
}
