package org.initwatch.agent.weave;

import java.util.List;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.FieldVisitor;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.initwatch.agent.record.Shim;
import org.jspecify.annotations.Nullable;

/**
 * Adds hooks to a few methods of the JDK and of JUnit. A method that a release lacks, or declares
 * differently, is simply not matched.
 */
final class PlatformWeaver extends ClassVisitor {
  private static final String RUNTIME = "java/lang/Runtime";
  private static final String THREAD = "java/lang/Thread";
  private static final String SHUTDOWN_HOOKS = "java/lang/ApplicationShutdownHooks";
  private static final String JNI_LIBRARIES = "jdk/internal/loader/NativeLibraries";
  private static final String RAW_LIBRARIES = "jdk/internal/loader/RawNativeLibraries";
  private static final String TEST_TASK =
      "org/junit/platform/engine/support/hierarchical/NodeTestTask";
  private static final String TEST_DESCRIPTOR = "Lorg/junit/platform/engine/TestDescriptor;";
  private static final String CLASS_AND_NAME = "(Ljava/lang/Class;Ljava/lang/String;)V";

  private final String className;
  private final int version;
  private boolean hasTestDescriptor;

  private PlatformWeaver(ClassWriter writer, String className, int version) {
    super(Opcodes.ASM9, writer);
    this.className = className;
    this.version = version;
  }

  static boolean wants(String className, boolean predicting) {
    return switch (className) {
      case RUNTIME, SHUTDOWN_HOOKS, JNI_LIBRARIES, RAW_LIBRARIES, TEST_TASK -> true;
      case THREAD -> predicting;
      default -> false;
    };
  }

  /** Those that every JDK has, and may have loaded before the agent starts. */
  static List<String> jdkClasses(boolean predicting) {
    return predicting
        ? List.of(RUNTIME, SHUTDOWN_HOOKS, JNI_LIBRARIES, THREAD)
        : List.of(RUNTIME, SHUTDOWN_HOOKS, JNI_LIBRARIES);
  }

  static byte[] weave(byte[] original) {
    ClassReader reader = new ClassReader(original);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(
        new PlatformWeaver(writer, reader.getClassName(), reader.readUnsignedShort(6)), 0);
    return writer.toByteArray();
  }

  @Override
  public FieldVisitor visitField(
      int access, String name, String descriptor, String signature, Object value) {
    hasTestDescriptor |= name.equals("testDescriptor") && descriptor.equals(TEST_DESCRIPTOR);
    return super.visitField(access, name, descriptor, signature, value);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
    if (className.equals(SHUTDOWN_HOOKS) && name.equals("runHooks")) {
      return new AroundCall(method, "join", "awaitingShutdownHook", "shutdownHookEnded");
    }
    if ((access & (Opcodes.ACC_STATIC | Opcodes.ACC_NATIVE)) != 0) {
      return method;
    }
    return switch (className + '.' + name + descriptor.substring(0, descriptor.indexOf(')') + 1)) {
      case RUNTIME + ".load0(Ljava/lang/Class;Ljava/lang/String;)",
          RUNTIME + ".loadLibrary0(Ljava/lang/Class;Ljava/lang/String;)" ->
          new Passing(method, version, 2, "loading", CLASS_AND_NAME, "loaded");
      case JNI_LIBRARIES + ".loadLibrary(Ljava/lang/Class;Ljava/lang/String;Z)" ->
          new Passing(method, version, 2, "lockingLibrary", CLASS_AND_NAME, "unlockedLibrary");
      case RAW_LIBRARIES + ".load(Ljava/lang/String;)" ->
          new Passing(method, version, 1, "lookingUp", "(Ljava/lang/String;)V", "lookedUp");
      case THREAD + ".start()", THREAD + ".start(Ljdk/internal/vm/ThreadContainer;)" ->
          Shim.followsThreads() ? new AroundCall(method, "start0", "threadStarting", null) : method;
      case THREAD + ".exit()" -> new Exiting(method);
      case THREAD + ".join(J)" -> new Joining(method);
      case TEST_TASK + ".execute()" -> hasTestDescriptor ? new Testing(method, version) : method;
      default -> method;
    };
  }

  /** Gives the first arguments to one hook, and tells another whether the method threw. */
  private static final class Passing extends Bracket {
    private final int arguments;
    private final String before;
    private final String descriptor;
    private final String after;

    Passing(
        MethodVisitor next,
        int version,
        int arguments,
        String before,
        String descriptor,
        String after) {
      super(next, version);
      this.arguments = arguments;
      this.before = before;
      this.descriptor = descriptor;
      this.after = after;
    }

    @Override
    protected void enter() {
      for (int i = 1; i <= arguments; i++) {
        load(i);
      }
      callHook(before, descriptor);
    }

    @Override
    protected void leave(boolean threw) {
      push(threw ? 1 : 0);
      callHook(after, "(Z)V");
    }
  }

  private static final class Testing extends Bracket {
    Testing(MethodVisitor next, int version) {
      super(next, version);
    }

    @Override
    protected void enter() {
      load(0);
      mv.visitFieldInsn(Opcodes.GETFIELD, TEST_TASK, "testDescriptor", TEST_DESCRIPTOR);
      callHook("testing", "(Ljava/lang/Object;)V");
    }

    @Override
    protected void leave(boolean threw) {
      callHook("tested", "()V");
    }
  }

  private static final class Exiting extends HookCalls {
    Exiting(MethodVisitor next) {
      super(next);
    }

    @Override
    public void visitCode() {
      super.visitCode();
      callHook("threadEnding", "()V");
    }
  }

  private static final class Joining extends HookCalls {
    Joining(MethodVisitor next) {
      super(next);
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode == Opcodes.RETURN) {
        load(0);
        callHook("joined", "(Ljava/lang/Thread;)V");
      }
      super.visitInsn(opcode);
    }
  }

  /** Gives one hook the thread on which a method is called, and may tell another of its return. */
  private static final class AroundCall extends HookCalls {
    private final String called;
    private final String before;
    private final @Nullable String after;

    AroundCall(MethodVisitor next, String called, String before, @Nullable String after) {
      super(next);
      this.called = called;
      this.before = before;
      this.after = after;
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      boolean matches = owner.equals(THREAD) && name.equals(called) && descriptor.equals("()V");
      if (matches) {
        emit(Opcodes.DUP);
        callHook(before, "(Ljava/lang/Thread;)V");
      }
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      if (matches && after != null) {
        callHook(after, "()V");
      }
    }
  }
}
