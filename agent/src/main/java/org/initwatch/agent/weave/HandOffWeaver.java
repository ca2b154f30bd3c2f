package org.initwatch.agent.weave;

import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.initwatch.agent.record.HandOffs;
import org.jspecify.annotations.Nullable;

/**
 * Adds hooks to the JDK's latches, semaphores, futures, pools and blocking queues. A method that a
 * release lacks is simply not matched, and then orders nothing.
 */
final class HandOffWeaver extends ClassVisitor {
  private static final String PACKAGE = "java/util/concurrent/";
  private static final int RESULT = -1;

  /** The variables to report and how, on entry or on return. */
  private static final class Hook {
    final boolean onEntry;
    final int[] variables;
    final int how;

    Hook(boolean onEntry, int how, int... variables) {
      this.onEntry = onEntry;
      this.how = how;
      this.variables = variables;
    }
  }

  private final String type;

  private HandOffWeaver(ClassWriter writer, String type) {
    super(Opcodes.ASM9, writer);
    this.type = type;
  }

  static boolean wants(String className) {
    if (!className.startsWith(PACKAGE)) {
      return false;
    }
    String type = className.substring(PACKAGE.length());
    return switch (type) {
      case "CountDownLatch",
          "Semaphore",
          "FutureTask",
          "CompletableFuture",
          "ForkJoinTask",
          "ForkJoinPool$WorkQueue",
          "CountedCompleter",
          "ThreadPoolExecutor" ->
          true;
      default -> isQueue(type);
    };
  }

  private static boolean isQueue(String type) {
    return switch (type) {
      case "ArrayBlockingQueue",
          "LinkedBlockingQueue",
          "LinkedBlockingDeque",
          "LinkedTransferQueue",
          "PriorityBlockingQueue",
          "SynchronousQueue",
          "ScheduledThreadPoolExecutor$DelayedWorkQueue" ->
          true;
      default -> false;
    };
  }

  static byte[] weave(byte[] original) {
    ClassReader reader = new ClassReader(original);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(new HandOffWeaver(writer, reader.getClassName().substring(PACKAGE.length())), 0);
    return writer.toByteArray();
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
    if ((access & (Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC | Opcodes.ACC_ABSTRACT)) != 0) {
      return method;
    }
    Hook hook = isQueue(type) ? inQueue(name, descriptor) : elsewhere(name, descriptor);
    if (type.equals("CompletableFuture") && name.equals("postFire")) {
      // A stage that was completed from two others, as by allOf, comes after both.
      method =
          new Reporting(
              method, new Hook(true, HandOffs.AWAIT, sourcesOfStage(descriptor)), descriptor);
      hook = new Hook(true, HandOffs.SIGNAL, 0);
    }
    return hook == null ? method : new Reporting(method, hook, descriptor);
  }

  private static int[] sourcesOfStage(String descriptor) {
    String future = "L" + PACKAGE + "CompletableFuture;";
    return descriptor.startsWith("(" + future + future)
        ? new int[] {1, 2}
        : descriptor.startsWith("(" + future) ? new int[] {1} : new int[0];
  }

  private static @Nullable Hook inQueue(String name, String descriptor) {
    if ((name.startsWith("put") || name.startsWith("offer") || name.equals("transfer"))
        && descriptor.startsWith("(L")) {
      return new Hook(true, HandOffs.PUT_ITEM, 1);
    }
    return (name.startsWith("take") || name.startsWith("poll")) && descriptor.endsWith(";")
        ? new Hook(false, HandOffs.GET_ITEM, RESULT)
        : null;
  }

  private @Nullable Hook elsewhere(String name, String descriptor) {
    return switch (type + '.' + name) {
      case "CountDownLatch.countDown",
          "FutureTask.set",
          "FutureTask.setException",
          "CompletableFuture.internalComplete",
          "CompletableFuture.completeNull",
          "CompletableFuture.completeValue",
          "CompletableFuture.completeThrowable",
          "CompletableFuture.completeRelay",
          "ForkJoinTask.setDone",
          "ThreadPoolExecutor.processWorkerExit" ->
          new Hook(true, HandOffs.SIGNAL, 0);
      case "CountDownLatch.await",
          "CompletableFuture.get",
          "CompletableFuture.join",
          "CompletableFuture.getNow",
          "ForkJoinTask.get",
          "ForkJoinTask.join",
          "ForkJoinTask.invoke",
          "ForkJoinTask.quietlyJoin",
          "ThreadPoolExecutor.awaitTermination" ->
          new Hook(false, HandOffs.AWAIT, 0);
      case "FutureTask.report",
          "CompletableFuture.uniApplyNow",
          "CompletableFuture.uniAcceptNow",
          "CompletableFuture.uniRunNow" ->
          new Hook(true, HandOffs.AWAIT, 0);
      case "CountedCompleter.tryComplete", "CountedCompleter.propagateCompletion" ->
          new Hook(true, HandOffs.SIGNAL_ROOT, 0);
      case "Semaphore.release" -> new Hook(true, HandOffs.POST, 0);
      case "Semaphore.acquire", "Semaphore.acquireUninterruptibly", "Semaphore.tryAcquire" ->
          new Hook(false, HandOffs.TAKE, 0);
      case "ForkJoinPool$WorkQueue.push", "ForkJoinPool$WorkQueue.lockedPush" ->
          descriptor.startsWith("(L") ? new Hook(true, HandOffs.PUT_ITEM, 1) : null;
      case "ForkJoinTask.doExec" -> new Hook(true, HandOffs.GET_ITEM, 0);
      default -> null;
    };
  }

  private static final class Reporting extends HookCalls {
    private final Hook hook;
    private final boolean mayFail;

    Reporting(MethodVisitor next, Hook hook, String descriptor) {
      super(next);
      this.hook = hook;
      this.mayFail = !hook.onEntry && descriptor.endsWith(")Z");
    }

    @Override
    public void visitCode() {
      super.visitCode();
      if (hook.onEntry) {
        report();
      }
    }

    @Override
    public void visitInsn(int opcode) {
      if (!hook.onEntry && opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
        report();
      }
      super.visitInsn(opcode);
    }

    private void report() {
      for (int variable : hook.variables) {
        if (mayFail || variable == RESULT) {
          emit(Opcodes.DUP);
        }
        if (variable != RESULT) {
          load(variable);
        }
        push(hook.how);
        if (mayFail) {
          callHook("handedOff", "(ZLjava/lang/Object;I)V");
        } else {
          callHook("handingOff", "(Ljava/lang/Object;I)V");
        }
      }
    }
  }
}
