package org.initwatch.agent.weave;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import net.bytebuddy.jar.asm.Handle;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.initwatch.agent.record.Site;
import org.jspecify.annotations.Nullable;

/**
 * Reports synchronized blocks and calls to {@code java.util.concurrent} locks.
 *
 * <p>Hooks run before a lock is taken and after it is released, never between taking it and the
 * handler that releases it. There a stack overflow would leak the lock, and the JIT compilers would
 * refuse the method.
 */
final class LockCalls extends HookCalls {
  private static final String OBJECT_AT_SITE = "(Ljava/lang/Object;I)V";
  private static final String OBJECT = "(Ljava/lang/Object;)V";

  private final Site method;
  private final IdentityHashMap<Label, Label> rangeEnds = new IdentityHashMap<>(4);
  private final List<String> classesRead = new ArrayList<>(0);
  private int line;
  private boolean justExited;

  LockCalls(MethodVisitor next, Site method) {
    super(next);
    this.method = method;
  }

  static boolean isLockMethod(String name) {
    return name.equals("lock")
        || name.equals("unlock")
        || name.equals("tryLock")
        || name.equals("lockInterruptibly");
  }

  // A StampedLock is no Lock: it has no owner, and its unlock takes an argument.
  static boolean isLockClass(String name) {
    return name.startsWith("java/util/concurrent/locks/")
        && name.endsWith("Lock")
        && !name.endsWith("/StampedLock");
  }

  // A handler's range ends right after monitorexit. It gets a label of its own, so that the hook
  // fits between the end of the range and whatever else is at that place.
  @Override
  public void visitTryCatchBlock(Label start, Label end, Label handler, @Nullable String type) {
    Label ownEnd = rangeEnds.get(end);
    if (ownEnd == null) {
      ownEnd = new Label();
      rangeEnds.put(end, ownEnd);
    }
    super.visitTryCatchBlock(start, ownEnd, handler, type);
  }

  @Override
  public void visitLabel(Label label) {
    Label ownEnd = rangeEnds.get(label);
    if (ownEnd != null) {
      super.visitLabel(ownEnd);
    }
    reportExit();
    super.visitLabel(label);
  }

  @Override
  public void visitLineNumber(int number, Label start) {
    line = number;
    super.visitLineNumber(number, start);
  }

  @Override
  public void visitInsn(int opcode) {
    reportExit();
    if (opcode == Opcodes.MONITORENTER) {
      reportRequest("entering");
    } else if (opcode == Opcodes.MONITOREXIT) {
      mv.visitInsn(Opcodes.DUP);
      justExited = true;
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    reportExit();
    if (opcode == Opcodes.GETSTATIC && !classesRead.contains(owner)) {
      classesRead.add(owner);
    }
    super.visitFieldInsn(opcode, owner, name, descriptor);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    reportExit();
    boolean onLock =
        (opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE)
            && isLockMethod(name)
            && isLockClass(owner);
    if (!onLock) {
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    } else if (name.equals("unlock") && descriptor.equals("()V")) {
      mv.visitInsn(Opcodes.DUP);
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      callHook("unlocked", OBJECT);
    } else if (name.equals("tryLock")) {
      reportTry(!descriptor.equals("()Z"));
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      mv.visitInsn(Opcodes.DUP);
      callHook("tried", "(Z)V");
    } else {
      reportRequest("locking");
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    }
  }

  @Override
  public void visitVarInsn(int opcode, int variable) {
    reportExit();
    super.visitVarInsn(opcode, variable);
  }

  @Override
  public void visitIntInsn(int opcode, int operand) {
    reportExit();
    super.visitIntInsn(opcode, operand);
  }

  @Override
  public void visitLdcInsn(Object value) {
    reportExit();
    super.visitLdcInsn(value);
  }

  @Override
  public void visitTypeInsn(int opcode, String type) {
    reportExit();
    super.visitTypeInsn(opcode, type);
  }

  @Override
  public void visitInvokeDynamicInsn(
      String name, String descriptor, Handle bootstrap, Object... arguments) {
    reportExit();
    super.visitInvokeDynamicInsn(name, descriptor, bootstrap, arguments);
  }

  @Override
  public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... labels) {
    reportExit();
    super.visitTableSwitchInsn(min, max, otherwise, labels);
  }

  @Override
  public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] labels) {
    reportExit();
    super.visitLookupSwitchInsn(otherwise, keys, labels);
  }

  @Override
  public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
    reportExit();
    super.visitMultiANewArrayInsn(descriptor, dimensions);
  }

  @Override
  public void visitJumpInsn(int opcode, Label label) {
    reportExit();
    super.visitJumpInsn(opcode, label);
  }

  private void reportRequest(String hook) {
    mv.visitInsn(Opcodes.DUP);
    push(method.at(line, classesRead).id);
    callHook(hook, OBJECT_AT_SITE);
  }

  private void reportTry(boolean timed) {
    if (timed) {
      // lock time unit -> time unit lock
      emit(Opcodes.DUP_X2, Opcodes.POP, Opcodes.DUP2_X2, Opcodes.POP2, Opcodes.SWAP);
    }
    reportRequest("trying");
    if (timed) {
      emit(Opcodes.SWAP, Opcodes.DUP2_X2, Opcodes.POP2, Opcodes.DUP2_X1, Opcodes.POP2);
    }
  }

  private void reportExit() {
    if (justExited) {
      justExited = false;
      callHook("exited", OBJECT);
    }
  }

  private void emit(int... opcodes) {
    for (int opcode : opcodes) {
      mv.visitInsn(opcode);
    }
  }
}
