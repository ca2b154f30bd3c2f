package org.initwatch.agent.prove;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.initwatch.agent.weave.EachInstruction;

/**
 * Puts a stop before the calls and the uses of classes in one line. Advice reaches only a method's
 * ends, and by the start of a synchronized method its monitor is taken.
 */
final class LineWeaver extends EachInstruction {
  private final Stop stop;

  // A frame names an unconstructed object by the label of its NEW, which the stop would come after.
  private final IdentityHashMap<Label, Label> movedLabels = new IdentityHashMap<>();
  private final List<Label> labelsHere = new ArrayList<>();
  private int line;
  private boolean isInHook;

  private LineWeaver(MethodVisitor next, Stop stop) {
    super(next);
    this.stop = stop;
  }

  static byte[] weave(byte[] original, Stop stop) {
    ClassReader reader = new ClassReader(original);
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
            return name.equals(stop.method) ? new LineWeaver(next, stop) : next;
          }
        },
        0);
    return writer.toByteArray();
  }

  @Override
  public void visitLineNumber(int number, Label start) {
    line = number;
    super.visitLineNumber(number, start);
  }

  @Override
  public void visitLabel(Label label) {
    labelsHere.add(label);
    super.visitLabel(label);
  }

  @Override
  public void visitFrame(int type, int localCount, Object[] local, int stackCount, Object[] stack) {
    super.visitFrame(
        type, localCount, moved(local, localCount), stackCount, moved(stack, stackCount));
  }

  private Object[] moved(Object[] types, int count) {
    Object[] copy = new Object[count];
    for (int i = 0; i < count && types != null; i++) {
      copy[i] = types[i] instanceof Label label ? moved(label) : types[i];
    }
    return copy;
  }

  private Label moved(Label label) {
    movedLabels.putIfAbsent(label, new Label());
    return movedLabels.getOrDefault(label, label);
  }

  @Override
  protected void before(int opcode) {
    boolean mayWait =
        opcode >= Opcodes.GETSTATIC
            && opcode <= Opcodes.NEW
            && opcode != Opcodes.GETFIELD
            && opcode != Opcodes.PUTFIELD;
    if (mayWait && line == stop.line && !isInHook) {
      push(stop.id);
      mv.visitMethodInsn(Opcodes.INVOKESTATIC, WalkWeaver.PROOFS, "reached", "(I)V", false);
    }
    for (int i = 0; opcode == Opcodes.NEW && i < labelsHere.size(); i++) {
      mv.visitLabel(moved(labelsHere.get(i)));
    }
    labelsHere.clear();
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    isInHook = owner.startsWith("java/lang/Initwatch");
    super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    isInHook = false;
  }
}
