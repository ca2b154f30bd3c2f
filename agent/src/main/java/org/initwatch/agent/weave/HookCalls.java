package org.initwatch.agent.weave;

import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.initwatch.agent.Hooks;
import org.jspecify.annotations.Nullable;

/** A method visitor that adds calls to {@link Hooks}. */
public abstract class HookCalls extends MethodVisitor {
  private static final String HOOKS = Hooks.class.getName().replace('.', '/');

  /** No added sequence needs more of the operand stack than this. */
  private static final int EXTRA_STACK = 4;

  protected HookCalls(@Nullable MethodVisitor next) {
    super(Opcodes.ASM9, next);
  }

  final void callHook(String name, String descriptor) {
    mv.visitMethodInsn(Opcodes.INVOKESTATIC, HOOKS, name, descriptor, false);
  }

  protected final void push(int value) {
    if (value <= Short.MAX_VALUE) {
      mv.visitIntInsn(Opcodes.SIPUSH, value);
    } else {
      mv.visitLdcInsn(value);
    }
  }

  final void emit(int... opcodes) {
    for (int opcode : opcodes) {
      mv.visitInsn(opcode);
    }
  }

  protected final void load(int variable) {
    mv.visitVarInsn(Opcodes.ALOAD, variable);
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    super.visitMaxs(maxStack + EXTRA_STACK, maxLocals);
  }
}
