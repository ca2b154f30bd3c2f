package org.initwatch.agent.weave;

import java.util.HashMap;
import java.util.Map;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/**
 * Follows a method far enough to tell where the object on top of the stack came from: a field, or a
 * {@code new} of the method's own. The visitors behind it ask while they visit an instruction.
 */
final class LockSources extends EachInstruction {
  private final Map<Integer, Source> locals = new HashMap<>(4);
  private @Nullable Source top;
  private @Nullable Source loaded;
  private boolean isDoubled;
  private int unconstructed;
  private int line;

  private static final class Source {
    final String name;
    final String type;
    boolean isFresh;

    Source(String name, String type) {
      this.name = name;
      this.type = type;
      this.isFresh = !type.isEmpty();
    }
  }

  LockSources() {
    super(null);
  }

  MethodVisitor ahead(MethodVisitor next) {
    mv = next;
    return this;
  }

  /** Its field as {@code Class.field}, or the line that made it, or empty. */
  String name() {
    return top == null ? "" : top.name;
  }

  /** Whether this method has made it, and has given it to no other code. */
  boolean isFresh() {
    return top != null && top.isFresh;
  }

  /** The class of what the last instruction has made, or empty. */
  String typeJustMade() {
    return top == null || loaded != null ? "" : top.type;
  }

  /** Whether a constructor that is called now is that of this object's own superclass. */
  boolean constructsThis() {
    return unconstructed == 0;
  }

  @Override
  protected void before(int opcode) {
    unconstructed += opcode == Opcodes.NEW ? 1 : 0;
    if (opcode != Opcodes.DUP
        && opcode != Opcodes.ASTORE
        && opcode != Opcodes.CHECKCAST
        && opcode != Opcodes.MONITORENTER
        && opcode != Opcodes.PUTFIELD
        && (opcode < Opcodes.INVOKEVIRTUAL || opcode > Opcodes.INVOKEINTERFACE)) {
      replaceTop(null);
    }
  }

  // Whatever uses or buries the top may pass it on.
  private void replaceTop(@Nullable Source other) {
    if (top != null) {
      top.isFresh = false;
    }
    top = other;
    loaded = null;
    isDoubled = false;
  }

  @Override
  public void visitLineNumber(int number, Label start) {
    line = number;
    super.visitLineNumber(number, start);
  }

  @Override
  public void visitFrame(int type, int localCount, Object[] local, int stackCount, Object[] stack) {
    locals.clear();
    replaceTop(null);
    super.visitFrame(type, localCount, local, stackCount, stack);
  }

  @Override
  public void visitInsn(int opcode) {
    super.visitInsn(opcode);
    isDoubled = opcode == Opcodes.DUP;
    top = isDoubled ? top : null;
  }

  @Override
  public void visitVarInsn(int opcode, int variable) {
    super.visitVarInsn(opcode, variable);
    if (opcode == Opcodes.ALOAD) {
      top = locals.get(variable);
      loaded = top;
    } else if (opcode == Opcodes.ASTORE) {
      locals.put(variable, top);
      top = isDoubled ? top : null;
      isDoubled = false;
    }
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    super.visitFieldInsn(opcode, owner, name, descriptor);
    boolean isRead = opcode == Opcodes.GETFIELD || opcode == Opcodes.GETSTATIC;
    // The compiler's own fields, such as this$0, name nothing that a reader knows.
    replaceTop(
        isRead && name.indexOf('$') < 0
            ? new Source(owner.substring(owner.lastIndexOf('/') + 1) + '.' + name, "")
            : null);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    if (name.equals("<init>") && unconstructed > 0) {
      unconstructed--;
      replaceTop(new Source(line == 0 ? "" : Integer.toString(line), owner));
    } else if (LockCalls.isLockClass(owner) && LockCalls.isLockMethod(name)) {
      top = null;
    } else if (!(LockCalls.isLockClass(owner)
        && owner.endsWith("ReadWriteLock")
        && (name.equals("readLock") || name.equals("writeLock")))) {
      replaceTop(null);
    }
  }
}
