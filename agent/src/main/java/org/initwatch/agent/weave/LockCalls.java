package org.initwatch.agent.weave;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.initwatch.agent.record.Site;
import org.jspecify.annotations.Nullable;

/**
 * Reports synchronized blocks, calls to {@code java.util.concurrent} locks, their conditions, and
 * the making of locks.
 *
 * <p>Hooks run before a lock is taken and after it is released, never between taking it and the
 * handler that releases it. There a stack overflow would leak the lock, and the JIT compilers would
 * refuse the method.
 */
final class LockCalls extends EachInstruction {
  private static final String OBJECT_AT_SITE = "(Ljava/lang/Object;I)V";
  private static final String CONDITION = "java/util/concurrent/locks/Condition";
  private static final String OBJECT = "(Ljava/lang/Object;)V";

  private final Site method;
  private final LockSources sources;
  private final boolean makesMonitor;
  private final IdentityHashMap<Label, Label> rangeEnds = new IdentityHashMap<>(4);
  private final List<String> classesRead = new ArrayList<>(0);
  private int line;
  private boolean justExited;

  /** {@code makesMonitor} is for a constructor of a class that has synchronized methods. */
  static MethodVisitor of(MethodVisitor next, Site method, boolean makesMonitor) {
    LockSources sources = new LockSources();
    return sources.ahead(new LockCalls(next, method, sources, makesMonitor));
  }

  private LockCalls(MethodVisitor next, Site method, LockSources sources, boolean makesMonitor) {
    super(next);
    this.method = method;
    this.sources = sources;
    this.makesMonitor = makesMonitor;
  }

  /** Whether an object of this class is made only to be locked. */
  static boolean isMadeToLock(String name) {
    return name.equals("java/lang/Object") || isLockClass(name);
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
  protected void before(int opcode) {
    reportExit();
    if (opcode == Opcodes.MONITORENTER) {
      reportRequest("entering");
    } else if (opcode == Opcodes.MONITOREXIT) {
      mv.visitInsn(Opcodes.DUP);
      justExited = true;
    }
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    if (opcode == Opcodes.GETSTATIC && !classesRead.contains(owner)) {
      classesRead.add(owner);
    }
    if (opcode == Opcodes.PUTFIELD
        && descriptor.startsWith("L")
        && isMadeToLock(sources.typeJustMade())) {
      mv.visitInsn(Opcodes.DUP);
      callHook("made", OBJECT);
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
      if (signals(owner, name, descriptor)) {
        reportCondition(true);
      }
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      if (waits(owner, name, descriptor)) {
        reportCondition(false);
      } else if (makesMonitor && name.equals("<init>") && sources.constructsThis()) {
        load(0);
        callHook("made", OBJECT);
      }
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

  private static boolean signals(String owner, String name, String descriptor) {
    return descriptor.equals("()V")
        && (name.equals("notify")
            || name.equals("notifyAll")
            || (owner.equals(CONDITION) && name.startsWith("signal")));
  }

  private static boolean waits(String owner, String name, String descriptor) {
    return owner.equals(CONDITION)
        ? name.startsWith("await")
        : name.equals("wait") && (descriptor.equals("()V") || descriptor.startsWith("(J"));
  }

  private void reportCondition(boolean signals) {
    method.noteUseOfCondition(!signals);
    push(signals ? 1 : 0);
    callHook("usingCondition", "(Z)V");
  }

  private void reportRequest(String hook) {
    mv.visitInsn(Opcodes.DUP);
    push(method.locking(line, classesRead, sources.name(), sources.isFresh()).id);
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
}
