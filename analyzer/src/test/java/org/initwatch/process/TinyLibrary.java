package org.initwatch.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.initwatch.binary.ElfFile;

/** A real shared library, compiled from a few lines, for a {@link FakeProcess} to map. */
public record TinyLibrary(Path file, ElfFile elf) {
  public static TinyLibrary compile(Path folder, String name, String source, String... options)
      throws Exception {
    return compileWith("gcc", folder, name, source, options);
  }

  /** Its segments lie close, since a fake process gives a library 64 KiB. */
  public static TinyLibrary compileForArm(
      Path folder, String name, String source, String... options) throws Exception {
    String[] all =
        Stream.concat(Stream.of("-Wl,-z,max-page-size=4096"), Stream.of(options))
            .toArray(String[]::new);
    return compileWith("aarch64-linux-gnu-gcc", folder, name, source, all);
  }

  private static TinyLibrary compileWith(
      String gcc, Path folder, String name, String source, String... options) throws Exception {
    Path file = folder.resolve(name);
    List<String> command =
        new ArrayList<>(List.of(gcc, "-shared", "-fPIC", "-nostdlib", "-o", file.toString()));
    command.addAll(List.of(options));
    command.addAll(
        List.of("-xc", Files.writeString(folder.resolve(name + ".c"), source).toString()));
    Process compiler = new ProcessBuilder(command).redirectErrorStream(true).start();
    String errors = new String(compiler.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, compiler.waitFor(), errors);
    return new TinyLibrary(file, ElfFile.open(file));
  }
}
