package org.initwatch.agent.weave;

import java.util.ArrayList;
import java.util.List;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.Opcodes;

/**
 * A quick look at a class file that says which methods, if any, are worth rewriting. Most classes
 * end here, which is what keeps start-up cheap: ASM visits instructions many times more slowly.
 */
final class ClassScan {
  private static final int FIELD_REFERENCE = 9;
  private static final int METHOD_REFERENCE = 10;
  private static final int NAME_AND_TYPE = 12;

  /** Hooks must not take a method past the 8,000 bytes above which it is never compiled. */
  private static final int LONGEST_WITH_READS = 2_600;

  /** By the position of the method in the class file. */
  final boolean[] takesLocks;

  final boolean[] usesIndirectly;

  boolean hasLocks;
  boolean hasIndirectUses;
  boolean hasSynchronizedInstances;
  boolean hasDefaultMethods;

  /** Whether it has an initialiser that could wait for something. */
  boolean hasActiveInitialiser;

  /** The classes outside the JDK that its initialiser uses directly. */
  final List<String> initialiserUses = new ArrayList<>(0);

  private final ClassReader reader;
  private final String className;
  private final char[] buffer;
  private final boolean findLocks;
  private final int fieldTable;
  private boolean mayCallLocks;
  private boolean mayReflect;
  private boolean mayReadOthers;
  private final boolean isEnum;
  private boolean hasInitialiser;

  ClassScan(ClassReader reader, boolean findLocks) {
    this.reader = reader;
    this.buffer = new char[reader.getMaxStringLength()];
    this.className = reader.getClassName();
    this.findLocks = findLocks;
    if (findLocks) {
      scanConstants();
    }
    this.isEnum = (reader.getAccess() & Opcodes.ACC_ENUM) != 0;
    int at = reader.header + 6;
    at += 2 + 2 * reader.readUnsignedShort(at);
    fieldTable = at;
    int fields = reader.readUnsignedShort(at);
    at += 2;
    for (int i = 0; i < fields; i++) {
      at = skipMember(at);
    }
    takesLocks = new boolean[reader.readUnsignedShort(at)];
    usesIndirectly = new boolean[takesLocks.length];
    at += 2;
    for (int i = 0; i < takesLocks.length; i++) {
      scanMethod(i, at);
      at = skipMember(at);
    }
    // The body of an enum's constant is marked as an enum, and has no initialiser.
    hasActiveInitialiser &= hasInitialiser;
  }

  private void scanConstants() {
    int self = reader.readUnsignedShort(reader.header + 2);
    for (int i = 1; i < reader.getItemCount(); i++) {
      int item = reader.getItem(i);
      int tag = item == 0 ? 0 : reader.readByte(item - 1);
      if (tag == NAME_AND_TYPE && !mayCallLocks) {
        int first = reader.readByte(reader.getItem(reader.readUnsignedShort(item)) + 2);
        mayCallLocks =
            (first == 'l' || first == 'u' || first == 't')
                && LockCalls.isLockMethod(reader.readUTF8(item, buffer));
      } else if (tag == FIELD_REFERENCE && !mayReadOthers) {
        mayReadOthers =
            reader.readUnsignedShort(item) != self
                && IndirectUses.readMatters(className, reader.readClass(item, buffer));
      } else if (tag == METHOD_REFERENCE && !mayReflect) {
        int name = reader.getItem(reader.readUnsignedShort(item + 2));
        int text = reader.getItem(reader.readUnsignedShort(name));
        int length = reader.readUnsignedShort(text);
        int first = reader.readByte(text + 2);
        mayReflect =
            ((first == 'f' && length == 7) || (first == 'g' && length == 3))
                && IndirectUses.isReflection(
                    reader.readClass(item, buffer), reader.readUTF8(name, buffer));
      }
    }
  }

  private int skipMember(int member) {
    int at = member + 8;
    for (int left = reader.readUnsignedShort(member + 6); left > 0; left--) {
      at += 6 + reader.readInt(at + 2);
    }
    return at;
  }

  private void scanMethod(int index, int method) {
    int access = reader.readUnsignedShort(method);
    int code = codeAttribute(method);
    if (code == 0) {
      return;
    }
    int start = code + 8;
    int end = start + reader.readInt(code + 4);
    boolean isStatic = (access & Opcodes.ACC_STATIC) != 0;
    hasDefaultMethods |= !isStatic && (reader.getAccess() & Opcodes.ACC_INTERFACE) != 0;
    // A synchronized block always comes with an exception handler.
    boolean mayLock = mayCallLocks || (findLocks && reader.readUnsignedShort(end) > 0);
    takesLocks[index] =
        (findLocks && (access & Opcodes.ACC_SYNCHRONIZED) != 0) || (mayLock && locks(start, end));
    hasSynchronizedInstances |= findLocks && !isStatic && (access & Opcodes.ACC_SYNCHRONIZED) != 0;
    boolean isSpecial =
        reader.readByte(reader.getItem(reader.readUnsignedShort(method + 2)) + 2) == '<';
    if (findLocks && isSpecial && !isStatic && !takesLocks[index]) {
      takesLocks[index] = makesLock(start, end);
    }
    hasLocks |= takesLocks[index];
    usesIndirectly[index] =
        (mayReadOthers || mayReflect)
            && (end - start < LONGEST_WITH_READS)
            && usesIndirectly(start, end);
    hasIndirectUses |= usesIndirectly[index];
    if (isStatic && isSpecial) {
      hasInitialiser = true;
      hasActiveInitialiser |= takesLocks[index];
      scanInitialiser(start, end);
    } else if (!hasActiveInitialiser && mayRunInInitialiser(method, access)) {
      hasActiveInitialiser = mayLoadOrWait(start, end);
    }
  }

  private int codeAttribute(int method) {
    int at = method + 8;
    for (int left = reader.readUnsignedShort(method + 6); left > 0; left--) {
      if (reader.readUTF8(at, buffer).equals("Code")) {
        return at + 6;
      }
      at += 6 + reader.readInt(at + 2);
    }
    return 0;
  }

  private boolean locks(int start, int end) {
    for (int at = start; at < end; at += Instructions.length(reader, start, at)) {
      int opcode = reader.readByte(at);
      if (opcode == Opcodes.MONITORENTER
          || (mayCallLocks
              && (opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE)
              && LockCalls.isLockClass(owner(at)))) {
        return true;
      }
    }
    return false;
  }

  private boolean makesLock(int start, int end) {
    for (int at = start; at < end; at += Instructions.length(reader, start, at)) {
      if (reader.readByte(at) == Opcodes.NEW
          && LockCalls.isMadeToLock(reader.readClass(at + 1, buffer))) {
        return true;
      }
    }
    return false;
  }

  private boolean usesIndirectly(int start, int end) {
    for (int at = start; at < end; at += Instructions.length(reader, start, at)) {
      int opcode = reader.readByte(at);
      if (opcode == Opcodes.GETSTATIC
          ? IndirectUses.readMatters(className, owner(at)) && !memberName(at).startsWith("$")
          : mayReflect && isCall(opcode) && IndirectUses.isReflection(owner(at), memberName(at))) {
        return true;
      }
    }
    return false;
  }

  List<String> staticFields() {
    List<String> names = new ArrayList<>();
    int at = fieldTable + 2;
    for (int left = reader.readUnsignedShort(fieldTable); left > 0; left--, at = skipMember(at)) {
      if ((reader.readUnsignedShort(at) & (Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC))
          == Opcodes.ACC_STATIC) {
        names.add(reader.readUTF8(at + 2, buffer));
      }
    }
    return names;
  }

  private void scanInitialiser(int start, int end) {

    if ((reader.getAccess() & Opcodes.ACC_SYNTHETIC) != 0) {
      return; // The table behind a switch.
    }
    for (int at = start; at < end; at += Instructions.length(reader, start, at)) {
      int opcode = reader.readByte(at);
      boolean isCall = isCall(opcode);
      if (!isCall && opcode != Opcodes.GETSTATIC && opcode != Opcodes.PUTSTATIC) {
        continue;
      }
      String owner = owner(at);
      if (owner.startsWith("java/") || owner.startsWith("[")) {
        hasActiveInitialiser |= isCall && JdkCalls.mayLoadOrWait(owner, memberName(at));
      } else if (owner.equals(className)) {
        hasActiveInitialiser |= isCall && !isEnum;
      } else {
        hasActiveInitialiser = true;
        boolean initialises = opcode != Opcodes.INVOKEVIRTUAL && opcode != Opcodes.INVOKEINTERFACE;
        if (initialises && !initialiserUses.contains(owner)) {
          initialiserUses.add(owner);
        }
      }
    }
  }

  /** An enum's constructors and private helpers, and the lambdas written in an initialiser. */
  private boolean mayRunInInitialiser(int method, int access) {
    if ((access & Opcodes.ACC_SYNTHETIC) != 0) {
      return reader.readUTF8(method + 2, buffer).startsWith("lambda$static$");
    }
    return isEnum && (access & Opcodes.ACC_PRIVATE) != 0;
  }

  private boolean mayLoadOrWait(int start, int end) {
    for (int at = start; at < end; at += Instructions.length(reader, start, at)) {
      if (isCall(reader.readByte(at))) {
        String owner = owner(at);
        if (owner.startsWith("java/") && JdkCalls.mayLoadOrWait(owner, memberName(at))) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean isCall(int opcode) {
    return opcode >= Opcodes.INVOKEVIRTUAL && opcode <= Opcodes.INVOKEINTERFACE;
  }

  private String owner(int instruction) {
    return reader.readClass(reader.getItem(reader.readUnsignedShort(instruction + 1)), buffer);
  }

  private String memberName(int instruction) {
    int member = reader.getItem(reader.readUnsignedShort(instruction + 1));
    return reader.readUTF8(reader.getItem(reader.readUnsignedShort(member + 2)), buffer);
  }
}
