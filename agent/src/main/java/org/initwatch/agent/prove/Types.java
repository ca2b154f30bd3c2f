package org.initwatch.agent.prove;

import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.FieldVisitor;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/** What the class files of a run say about who initialises whom. Names have slashes. */
final class Types {
  private static final Map<String, Known> known = new HashMap<>();

  private static final Set<String> wholePackages = new HashSet<>();

  private static final class Known {
    final List<String> supertypes = new ArrayList<>(2);
    final Set<String> staticMembers = new HashSet<>(4);
    final Set<String> used = new HashSet<>(4);
    boolean isInterface;
    boolean hasDefaultMethods;

    /** Whether code outside its own source file can name it. */
    boolean isNamed = true;

    /** Whether such code can make it initialise. */
    boolean hasOpenMember;

    /** The same two for code outside its package. */
    boolean isPublic;

    boolean hasPublicMember;
    @Nullable ProtectionDomain domain;
  }

  private Types() {}

  static void learn(ClassReader reader, @Nullable ProtectionDomain domain) {
    Known type = new Known();
    type.domain = domain;
    type.isPublic = (reader.getAccess() & Opcodes.ACC_PUBLIC) != 0;
    String self = reader.getClassName();
    type.isInterface = (reader.getAccess() & Opcodes.ACC_INTERFACE) != 0;
    type.supertypes.add(reader.getSuperName());
    type.supertypes.addAll(Arrays.asList(reader.getInterfaces()));
    reader.accept(new Reading(type, self), ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    synchronized (known) {
      known.put(self, type);
    }
  }

  private static @Nullable Known named(String name) {
    synchronized (known) {
      return known.get(name);
    }
  }

  /** The class that an instruction's {@code owner.member} initialises, or one given alone. */
  static String initialisedBy(String reference) {
    int dot = reference.indexOf('.');
    String owner = dot < 0 ? reference : reference.substring(0, dot);
    String declarer = dot < 0 ? null : declarer(owner, reference.substring(dot + 1));
    return declarer != null ? declarer : owner;
  }

  private static @Nullable String declarer(String owner, String member) {
    Known type = named(owner);
    String found = type != null && type.staticMembers.contains(member) ? owner : null;
    for (int i = 0; found == null && type != null && i < type.supertypes.size(); i++) {
      found = declarer(type.supertypes.get(i), member);
    }
    return found;
  }

  /** Whether the JVM initialises {@code parent} first, with {@code name} already claimed. */
  static boolean comesAfter(String name, String parent) {
    Known type = named(name);
    Known other = named(parent);
    return type != null
        && other != null
        && !type.isInterface
        && (!other.isInterface || other.hasDefaultMethods)
        && inherits(type, parent);
  }

  private static boolean inherits(@Nullable Known type, String parent) {
    for (String name : type == null ? List.<String>of() : type.supertypes) {
      if (parent.equals(name) || inherits(named(name), parent)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Whether some thread could ask for a class without going through another first. It could not for
   * a class that only the other one uses, if that is private, anonymous, or hidden in its package.
   */
  static boolean canBeEnteredPast(String name, String other) {
    return canBeEntered(name, other, new HashSet<>());
  }

  private static boolean canBeEntered(String name, String other, Set<String> seen) {
    Known type = named(name);
    if (type == null || Packages.isOfJdk(type.domain) || !seen.add(name)) {
      return false;
    }
    boolean isOpen = type.isNamed && type.hasOpenMember;
    // The unnamed package has no bounds: any class on the class path may be in it.
    if (isOpen && ((type.isPublic && type.hasPublicMember) || !learnPackageOf(name, type.domain))) {
      return true;
    }
    for (String user : usersOf(name)) {
      if (!user.equals(other) && !comesAfter(user, other) && canBeEntered(user, other, seen)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the package is now known whole. */
  private static boolean learnPackageOf(String name, @Nullable ProtectionDomain domain) {
    String folder = name.substring(0, name.lastIndexOf('/') + 1);
    synchronized (known) {
      if (wholePackages.contains(folder)) {
        return true;
      }
    }
    List<byte[]> classes = folder.isEmpty() ? List.of() : Packages.classesIn(domain, folder);
    for (byte[] code : classes) {
      learn(new ClassReader(code), domain);
    }
    synchronized (known) {
      if (!classes.isEmpty()) {
        wholePackages.add(folder);
      }
    }
    return !classes.isEmpty();
  }

  private static List<String> usersOf(String name) {
    List<String> users = new ArrayList<>();
    synchronized (known) {
      for (Map.Entry<String, Known> each : known.entrySet()) {
        if (each.getValue().used.contains(name) || each.getValue().supertypes.contains(name)) {
          users.add(each.getKey());
        }
      }
    }
    return users;
  }

  static boolean hasStaticMethod(byte[] code, String method) {
    Known type = new Known();
    new ClassReader(code).accept(new Reading(type, ""), ClassReader.SKIP_CODE);
    return type.staticMembers.contains(method);
  }

  private static final class Reading extends ClassVisitor {
    private static final int HIDDEN = Opcodes.ACC_PRIVATE | Opcodes.ACC_SYNTHETIC;

    private final Known type;
    private final String self;

    Reading(Known type, String self) {
      super(Opcodes.ASM9);
      this.type = type;
      this.self = self;
    }

    private void noteEntry(boolean initialises, int access) {
      if (initialises && (access & HIDDEN) == 0) {
        type.hasOpenMember = true;
        type.hasPublicMember |= (access & (Opcodes.ACC_PUBLIC | Opcodes.ACC_PROTECTED)) != 0;
      }
    }

    @Override
    public void visitInnerClass(
        String name, @Nullable String outer, String simpleName, int access) {
      if (name.equals(self)) {
        type.isNamed = outer != null && (access & HIDDEN) == 0;
      }
    }

    @Override
    public @Nullable FieldVisitor visitField(
        int access, String name, String descriptor, String signature, @Nullable Object constant) {
      if ((access & Opcodes.ACC_STATIC) != 0) {
        type.staticMembers.add(name);
        noteEntry(constant == null, access);
      }
      return null;
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      boolean isStatic = (access & Opcodes.ACC_STATIC) != 0;
      if (isStatic) {
        type.staticMembers.add(name);
      }
      type.hasDefaultMethods |= !isStatic && (access & Opcodes.ACC_ABSTRACT) == 0;
      noteEntry(isStatic ? !name.equals("<clinit>") : name.equals("<init>"), access);
      return new MethodVisitor(Opcodes.ASM9) {
        @Override
        public void visitFieldInsn(int opcode, String owner, String field, String of) {
          if (opcode == Opcodes.GETSTATIC || opcode == Opcodes.PUTSTATIC) {
            type.used.add(owner);
          }
        }

        @Override
        public void visitMethodInsn(
            int opcode, String owner, String method, String of, boolean unused) {
          if (opcode == Opcodes.INVOKESTATIC || method.equals("<init>")) {
            type.used.add(owner);
          }
        }
      };
    }
  }
}
