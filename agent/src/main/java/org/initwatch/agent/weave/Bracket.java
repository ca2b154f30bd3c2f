package org.initwatch.agent.weave;

import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;

/** Calls one hook when a method starts, and another however it ends. Not for constructors. */
public abstract class Bracket extends HookCalls {
  private final Label body = new Label();
  private final boolean hasFrames;

  protected Bracket(MethodVisitor next, int classVersion) {
    super(next);
    hasFrames = (classVersion & 0xffff) >= Opcodes.V1_6;
  }

  protected abstract void enter();

  /** When {@code threw}, no local variable can be used. */
  protected abstract void leave(boolean threw);

  @Override
  public void visitCode() {
    super.visitCode();
    enter();
    mv.visitLabel(body);
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
      leave(false);
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    Label handler = new Label();
    mv.visitLabel(handler);
    // Declared last, so that the method's own handlers come first.
    mv.visitTryCatchBlock(body, handler, handler, null);
    if (hasFrames) {
      mv.visitFrame(Opcodes.F_FULL, 0, null, 1, new Object[] {"java/lang/Throwable"});
    }
    leave(true);
    mv.visitInsn(Opcodes.ATHROW);
    super.visitMaxs(maxStack, maxLocals);
  }
}
