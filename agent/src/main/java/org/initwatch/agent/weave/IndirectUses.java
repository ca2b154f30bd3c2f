package org.initwatch.agent.weave;

import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.initwatch.agent.record.Initialiser;
import org.initwatch.agent.record.StaticField;

/**
 * Reports the uses of a class that run none of its code: reads of static fields, and reflection.
 */
final class IndirectUses extends HookCalls {
  private static final String NAMED = "(ZLjava/lang/Object;Ljava/lang/Class;)V";

  private final String className;
  private final List<String> readInBlock = new ArrayList<>(2);

  IndirectUses(MethodVisitor next, String className) {
    super(next);
    this.className = className;
  }

  /** Whether a class's read of a static field could ever be part of an order. */
  static boolean readMatters(String reader, String owner) {
    return !owner.startsWith("java/") && !owner.equals(reader) && Initialiser.mayMatter(owner);
  }

  static boolean isReflection(String owner, String method) {
    return owner.equals("java/lang/Class")
        ? method.equals("forName")
        : owner.equals("java/lang/reflect/Field") && method.equals("get");
  }

  @Override
  public void visitFrame(int type, int localCount, Object[] local, int stackCount, Object[] stack) {
    readInBlock.clear();
    super.visitFrame(type, localCount, local, stackCount, stack);
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    super.visitFieldInsn(opcode, owner, name, descriptor);
    if (opcode == Opcodes.GETSTATIC
        && !name.startsWith("$")
        && !readInBlock.contains(owner)
        && readMatters(className, owner)) {
      readInBlock.add(owner);
      int field = StaticField.idOf(className, owner, name);
      if (field != StaticField.NONE) {
        push(field);
        callHook("read", "(I)V");
      }
    }
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    boolean reflects = isReflection(owner, name);
    boolean byName = reflects && descriptor.startsWith("(Ljava/lang/String;");
    boolean hasFlag = byName && descriptor.startsWith("(Ljava/lang/String;Z");
    if (hasFlag) {
      emit(Opcodes.DUP2_X1); // name flag loader -> flag loader name flag loader
    } else if (reflects && name.equals("get")) {
      emit(Opcodes.DUP2, Opcodes.POP);
      callHook("reflecting", "(Ljava/lang/reflect/Field;)V");
    }
    super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    if (byName && !hasFlag) {
      emit(Opcodes.ICONST_1, Opcodes.SWAP, Opcodes.ACONST_NULL, Opcodes.SWAP);
    }
    if (byName) {
      emit(Opcodes.DUP_X2); // flag loader class -> class flag loader class
      callHook("named", NAMED);
    }
  }
}
