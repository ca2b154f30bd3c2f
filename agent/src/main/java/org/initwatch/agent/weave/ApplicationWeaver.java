package org.initwatch.agent.weave;

import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.Label;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import net.bytebuddy.jar.asm.Type;
import org.initwatch.agent.record.Initialiser;
import org.initwatch.agent.record.Site;
import org.jspecify.annotations.Nullable;

/**
 * Adds hooks to the bodies of an application's methods. It adds no member, not even an initialiser,
 * which would change the default {@code serialVersionUID}.
 */
final class ApplicationWeaver extends ClassVisitor {
  private final ClassScan scan;
  private final @Nullable Initialiser initialiser;
  private final boolean predicting;
  private int version;
  private String className = "";
  private String file = "";
  private int methodIndex;

  private ApplicationWeaver(
      ClassWriter writer, ClassScan scan, @Nullable Initialiser initialiser, boolean predicting) {
    super(Opcodes.ASM9, writer);
    this.scan = scan;
    this.initialiser = initialiser;
    this.predicting = predicting;
  }

  /** The new class file, or null when the class needs no hooks. */
  static byte @Nullable [] weave(byte[] original, boolean predicting, boolean alreadyDefined) {
    ClassReader reader = new ClassReader(original);
    ClassScan scan = new ClassScan(reader, predicting);
    String name = reader.getClassName();
    Initialiser initialiser;
    if (alreadyDefined) {
      initialiser = Initialiser.named(name);
    } else if (scan.hasActiveInitialiser || (predicting && extendsUnfinished(reader))) {
      initialiser =
          Initialiser.define(
              name,
              reader.getSuperName(),
              reader.getInterfaces(),
              scan.initialiserUses,
              scan.staticFields(),
              scan.hasActiveInitialiser,
              scan.hasDefaultMethods);
    } else {
      initialiser = null;
      Initialiser.notePlain(name);
    }
    if (initialiser == null && !scan.hasLocks && !scan.hasIndirectUses) {
      return null;
    }
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(new ApplicationWeaver(writer, scan, initialiser, predicting), 0);
    return writer.toByteArray();
  }

  // Such a class can be claimed by one thread while another is initialising its parent.
  private static boolean extendsUnfinished(ClassReader reader) {
    for (Initialiser parent : Initialiser.parents(reader.getSuperName(), reader.getInterfaces())) {
      if (!parent.isFinished()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    this.version = version;
    this.className = name;
    super.visit(version, access, name, signature, parent, interfaces);
  }

  @Override
  public void visitSource(@Nullable String source, String debug) {
    file = source == null ? "" : source;
    super.visitSource(source, debug);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    // A method whose writer is returned as it is gets copied without being parsed.
    MethodVisitor method = super.visitMethod(access, name, descriptor, signature, exceptions);
    boolean makesMonitor = scan.hasSynchronizedInstances && name.equals("<init>");
    boolean takesLocks = scan.takesLocks[methodIndex] || makesMonitor;
    boolean usesIndirectly = scan.usesIndirectly[methodIndex++];
    boolean isStatic = (access & Opcodes.ACC_STATIC) != 0;
    // Visitors nearer the writer put their entry hook first.
    if (initialiser != null && name.equals("<clinit>")) {
      if (scan.hasActiveInitialiser) {
        method = new Initialising(method, version, initialiser.id, site(name));
      }
    } else if (initialiser != null
        && predicting
        && (isStatic || name.equals("<init>"))
        && (access & (Opcodes.ACC_PRIVATE | Opcodes.ACC_NATIVE | Opcodes.ACC_SYNTHETIC)) == 0) {
      method = new Using(method, initialiser.id);
    }
    if (usesIndirectly) {
      method = new IndirectUses(method, className);
    }
    if (!takesLocks) {
      return method;
    }
    Site site = site(name);
    // Older class files cannot name a class as a constant.
    boolean canNameMonitor = !isStatic || (version & 0xffff) >= Opcodes.V1_5;
    if ((access & Opcodes.ACC_SYNCHRONIZED) != 0 && canNameMonitor) {
      method =
          new Synchronized(method, version, site.lockingWholeMethod(), isStatic ? className : null);
    }
    return LockCalls.of(method, site, makesMonitor);
  }

  private Site site(String method) {
    return Site.define(className, method, file);
  }

  private abstract static class BracketAtSite extends Bracket {
    final Site site;

    BracketAtSite(MethodVisitor next, int version, Site site) {
      super(next, version);
      this.site = site;
    }

    @Override
    public void visitLineNumber(int line, Label start) {
      site.offerLine(line);
      super.visitLineNumber(line, start);
    }
  }

  private static final class Initialising extends BracketAtSite {
    private final int initialiser;

    Initialising(MethodVisitor next, int version, int initialiser, Site site) {
      super(next, version, site);
      this.initialiser = initialiser;
    }

    @Override
    protected void enter() {
      push(initialiser);
      push(site.id);
      callHook("initialising", "(II)V");
    }

    @Override
    protected void leave(boolean threw) {
      push(initialiser);
      push(threw ? 1 : 0);
      callHook("initialised", "(IZ)V");
    }
  }

  private static final class Synchronized extends BracketAtSite {
    private final @Nullable String staticOwner;

    Synchronized(MethodVisitor next, int version, Site site, @Nullable String staticOwner) {
      super(next, version, site);
      this.staticOwner = staticOwner;
    }

    @Override
    protected void enter() {
      if (staticOwner == null) {
        load(0);
      } else {
        mv.visitLdcInsn(Type.getObjectType(staticOwner));
      }
      push(site.id);
      callHook("entering", "(Ljava/lang/Object;I)V");
    }

    @Override
    protected void leave(boolean threw) {
      push(site.id);
      callHook("returning", "(I)V");
    }
  }

  /** Marks a way into the class: its caller has just waited for the initialiser, if need be. */
  private static final class Using extends HookCalls {
    private final int initialiser;

    Using(MethodVisitor next, int initialiser) {
      super(next);
      this.initialiser = initialiser;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      push(initialiser);
      callHook("using", "(I)V");
    }
  }
}
