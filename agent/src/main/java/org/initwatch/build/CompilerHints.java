package org.initwatch.build;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.ClassWriter;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.initwatch.agent.weave.EachInstruction;

/**
 * A step of the build, on the agent's jar. Left alone, HotSpot spends seconds on compiling the
 * weaver and ASM, while the program's own methods wait. So their methods are marked as not to be
 * inlined, and the largest is padded to a size that is never compiled.
 */
public final class CompilerHints {
  private static final List<String> PACKAGES =
      List.of("org/initwatch/agent/asm", "org/initwatch/agent/weave");
  private static final String DONT_INLINE = "Ljdk/internal/vm/annotation/DontInline;";

  private static final String LARGEST = "readCode";
  private static final int HUGE_METHOD_BYTES = 8_000;
  private static final int FEW_INSTRUCTIONS = 12;

  private CompilerHints() {}

  public static void main(String[] arguments) throws IOException {
    try (FileSystem jar = FileSystems.newFileSystem(Path.of(arguments[0]))) {
      for (String name : PACKAGES) {
        try (Stream<Path> files = Files.list(jar.getPath(name))) {
          for (Path file : files.toList()) {
            FileTime built = Files.getLastModifiedTime(file);
            Files.write(file, marked(Files.readAllBytes(file)));
            Files.setLastModifiedTime(file, built);
          }
        }
      }
    }
  }

  static byte[] marked(byte[] original) {
    ClassReader reader = new ClassReader(original);
    Set<String> large = largeMethods(reader);
    ClassWriter writer = new ClassWriter(0);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            MethodVisitor method =
                super.visitMethod(access, name, descriptor, signature, exceptions);
            if (large.contains(name + descriptor)) {
              method.visitAnnotation(DONT_INLINE, true).visitEnd();
            }
            return name.equals(LARGEST) ? new Padding(method) : method;
          }
        },
        0);
    return writer.toByteArray();
  }

  /** Adds code that is never reached. */
  private static final class Padding extends MethodVisitor {
    Padding(MethodVisitor next) {
      super(Opcodes.ASM9, next);
    }

    @Override
    public void visitMaxs(int maxStack, int maxLocals) {
      visitFrame(Opcodes.F_FULL, 0, null, 1, new Object[] {"java/lang/Throwable"});
      for (int i = 0; i < HUGE_METHOD_BYTES; i++) {
        visitInsn(Opcodes.NOP);
      }
      visitInsn(Opcodes.ATHROW);
      super.visitMaxs(maxStack, maxLocals);
    }
  }

  private static Set<String> largeMethods(ClassReader reader) {
    Set<String> large = new HashSet<>();
    reader.accept(
        new ClassVisitor(Opcodes.ASM9) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            return new EachInstruction(null) {
              private int count;

              @Override
              protected void before(int opcode) {
                if (++count > FEW_INSTRUCTIONS) {
                  large.add(name + descriptor);
                }
              }
            };
          }
        },
        0);
    return large;
  }
}
