package org.initwatch.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.initwatch.binary.ElfFile;

/** A real shared library, compiled from a few lines, for a {@link FakeProcess} to map. */
public record TinyLibrary(Path file, ElfFile elf) {
  public static TinyLibrary compile(Path folder, String name, String source, String... options)
      throws Exception {
    Path file = folder.resolve(name);
    List<String> command =
        new ArrayList<>(List.of("gcc", "-shared", "-fPIC", "-nostdlib", "-o", file.toString()));
    command.addAll(List.of(options));
    command.addAll(
        List.of("-xc", Files.writeString(folder.resolve(name + ".c"), source).toString()));
    Process compiler = new ProcessBuilder(command).redirectErrorStream(true).start();
    String errors = new String(compiler.getInputStream().readAllBytes(), UTF_8);
    assertEquals(0, compiler.waitFor(), errors);
    return new TinyLibrary(file, ElfFile.open(file));
  }
}
