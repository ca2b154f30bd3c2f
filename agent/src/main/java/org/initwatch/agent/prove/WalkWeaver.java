package org.initwatch.agent.prove;

import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodTooLargeException;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.initwatch.agent.Proofs;
import org.initwatch.agent.weave.Bracket;
import org.initwatch.agent.weave.HookCalls;
import org.jspecify.annotations.Nullable;

/** Reports each initialiser, and everything that would wait for one, whatever that costs. */
final class WalkWeaver extends ClassVisitor {
  static final String PROOFS = Proofs.class.getName().replace('.', '/');
  static final String UNSAFE = "jdk/internal/misc/Unsafe";
  private static final String CLASS = "java/lang/Class";
  private static final String BY_NAME = "(Ljava/lang/String;)V";

  private final String className;
  private final int version;
  private final List<String> tooLarge;

  private WalkWeaver(ClassWriter writer, ClassReader reader, List<String> tooLarge) {
    super(Opcodes.ASM9, writer);
    this.className = reader.getClassName();
    this.version = reader.readUnsignedShort(6);
    this.tooLarge = tooLarge;
  }

  /** Whether it is one of the two classes through which all of reflection initialises others. */
  static boolean reflects(String className) {
    return className.equals(CLASS) || className.equals(UNSAFE);
  }

  static byte[] weave(byte[] original, @Nullable ProtectionDomain domain) {
    ClassReader reader = new ClassReader(original);
    if (!reflects(reader.getClassName())) {
      Types.learn(reader, domain);
    }
    List<String> tooLarge = new ArrayList<>(0);
    while (true) {
      ClassWriter writer = new ClassWriter(reader, 0);
      reader.accept(new WalkWeaver(writer, reader, tooLarge), 0);
      try {
        return writer.toByteArray();
      } catch (MethodTooLargeException e) {
        tooLarge.add(e.getMethodName() + e.getDescriptor());
      }
    }
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
    if (reflects(className)) {
      boolean byName = name.equals("forName") && descriptor.startsWith("(Ljava/lang/String;");
      return byName || name.equals("ensureClassInitialized")
          ? new Reflecting(method, byName, descriptor.contains(";Z"))
          : method;
    }
    // A method that is too large first does without the hooks in its body, and then without any.
    int failures = Collections.frequency(tooLarge, name + descriptor);
    if (failures > 1) {
      return method;
    }
    boolean isInitialiser = name.equals("<clinit>");
    boolean isEntry = (access & Opcodes.ACC_STATIC) != 0 || name.equals("<init>");
    if (isInitialiser) {
      method = new Initialising(method);
    }
    return failures > 0 ? method : new Touching(method, isEntry && !isInitialiser, isEntry);
  }

  private static void report(MethodVisitor method, String hook, String type) {
    method.visitLdcInsn(type);
    method.visitMethodInsn(Opcodes.INVOKESTATIC, PROOFS, hook, BY_NAME, false);
  }

  private final class Initialising extends Bracket {
    Initialising(MethodVisitor next) {
      super(next, version);
    }

    @Override
    protected void enter() {
      report(mv, "entering", className);
    }

    @Override
    protected void leave(boolean threw) {
      mv.visitMethodInsn(Opcodes.INVOKESTATIC, PROOFS, "left", "()V", false);
    }
  }

  private final class Touching extends HookCalls {
    private final boolean reportsEntry;
    private final List<String> touchedInBlock = new ArrayList<>(2);
    private final boolean hasTouchedOwnClass;

    Touching(MethodVisitor next, boolean reportsEntry, boolean hasTouchedOwnClass) {
      super(next);
      this.reportsEntry = reportsEntry;
      this.hasTouchedOwnClass = hasTouchedOwnClass;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      if (reportsEntry) {
        report(mv, "touching", className);
      }
    }

    @Override
    public void visitFrame(
        int type, int localCount, Object[] local, int stackCount, Object[] stack) {
      touchedInBlock.clear();
      super.visitFrame(type, localCount, local, stackCount, stack);
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
      super.visitFieldInsn(opcode, owner, name, descriptor);
      if (opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC) {
        touch(owner, name);
      }
    }

    // A native method has no entry to report.
    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      if (opcode == Opcodes.INVOKESTATIC) {
        touch(owner, name);
      }
    }

    private void touch(String owner, String member) {
      if (!owner.startsWith("java/")
          && !(hasTouchedOwnClass && owner.equals(className))
          && !touchedInBlock.contains(owner)) {
        touchedInBlock.add(owner);
        report(mv, "touching", owner + '.' + member);
      }
    }
  }

  private static final class Reflecting extends HookCalls {
    private final boolean returnsClass;
    private final boolean hasFlag;

    Reflecting(MethodVisitor next, boolean returnsClass, boolean hasFlag) {
      super(next);
      this.returnsClass = returnsClass;
      this.hasFlag = hasFlag;
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode == Opcodes.ARETURN || opcode == Opcodes.RETURN) {
        if (returnsClass) {
          mv.visitInsn(Opcodes.DUP);
        } else {
          load(1);
        }
        if (hasFlag) {
          mv.visitVarInsn(Opcodes.ILOAD, 1);
        } else {
          push(1);
        }
        mv.visitMethodInsn(
            Opcodes.INVOKESTATIC, PROOFS, "touching", "(Ljava/lang/Class;Z)V", false);
      }
      super.visitInsn(opcode);
    }
  }
}
