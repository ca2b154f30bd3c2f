package org.initwatch.process;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.BufferedReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.initwatch.binary.ElfFile;
import org.initwatch.binary.LoadedObject;
import org.initwatch.process.live.LiveProcess;
import org.initwatch.process.live.PtraceTracer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The bases that are read from outside, against those that the loader gives the process itself. */
class MappedObjectsTest {
  private static final String LIBRARY =
      """
      int set_at_start = 1;
      __attribute__((aligned(16))) char zeroed[5 * 4096];
      int work(void) { return set_at_start + zeroed[0]; }
      """;

  // It prints a line for each symbol, and ends with its input.
  private static final String PROGRAM =
      """
      #define _GNU_SOURCE
      #include <dlfcn.h>
      #include <fcntl.h>
      #include <link.h>
      #include <stdio.h>
      #include <sys/mman.h>
      #include <unistd.h>

      static void tell(void *object, const char *name, char *address) {
        printf("%s %ld %ld\\n", name, (long)address, (long)((struct link_map *)object)->l_addr);
      }

      int main(int argc, char **argv) {
        int file = open(argv[1], O_RDONLY);
        void *copies[] = {dlopen(argv[1], RTLD_NOW), dlmopen(LM_ID_NEWLM, argv[1], RTLD_NOW)};
        char *data = mmap(0, lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
        printf("%ld\\n", (long)data);
        for (int i = 0; i < 2; i++) {
          char *zeroed = dlsym(copies[i], "zeroed");
          mprotect((void *)((long)zeroed + 2 * 4096 & -4096L), 4096, PROT_READ);
          tell(copies[i], "work", dlsym(copies[i], "work"));
          tell(copies[i], "set_at_start", dlsym(copies[i], "set_at_start"));
          tell(copies[i], "zeroed", zeroed + 5 * 4096 - 1);
        }
        static char own[3 * 4096];
        tell(dlopen(0, RTLD_NOW), "main", (char *)main);
        tell(dlopen(0, RTLD_NOW), "own", own + sizeof own - 1);
        fclose(stdout);
        return getchar() != EOF;
      }
      """;

  @TempDir Path folder;

  @Timeout(60)
  @ParameterizedTest
  @ValueSource(
      strings = {
        "-fuse-ld=bfd",
        "-fuse-ld=bfd -no-pie -Wl,-z,noseparate-code,-z,max-page-size=0x200000",
        "-fuse-ld=gold -no-pie",
        "-fuse-ld=lld",
        "-fuse-ld=lld -no-pie -Wl,--no-rosegment,-z,max-page-size=0x10000",
        "-fuse-ld=mold -no-pie",
        "-fuse-ld=mold -Wl,-z,max-page-size=0x200000"
      })
  void everyCopyHasItsOwnBaseAndAFileMappedAsDataHasNone(String flags) throws Exception {
    List<String> options = List.of(flags.split(" "));
    Path library =
        TinyLibrary.compile(
                folder,
                "libwork.so",
                LIBRARY,
                options.stream().filter(option -> !option.equals("-no-pie")).toArray(String[]::new))
            .file();
    Process process = new ProcessBuilder(compileProgram(options), library.toString()).start();
    int pid = (int) process.pid();
    try (BufferedReader output = process.inputReader()) {
      List<String> lines = output.lines().toList();
      assertEquals(9, lines.size());
      try (ProcessView.Contents contents =
          new LiveProcess(pid, new PtraceTracer(tid -> {})).open(pid)) {
        MappedObjects objects = new MappedObjects(contents, ElfFile::open);
        assertNull(objects.at(Long.parseLong(lines.get(0))));
        for (String line : lines.subList(1, lines.size())) {
          String[] words = line.split(" ", -1);
          long address = Long.parseLong(words[1]);
          LoadedObject object = objects.owning(address);
          assertNotNull(object, line);
          assertEquals(Long.parseLong(words[2]), object.base(), line);
          assertEquals(words[0], object.nameAt(address).replaceFirst("\\..*", ""));
        }
      }
    } finally {
      process.destroyForcibly();
    }
  }

  @Test
  void anObjectKeepsItsBaseWithItsCodeMovedAndNoOtherFileStandsInForIt() throws Exception {
    byte[] header =
        Files.readAllBytes(
            TinyLibrary.compile(
                    folder, "libwork.so", LIBRARY, "-fuse-ld=lld", "-Wl,-z,max-page-size=0x10000")
                .file());
    String file = folder.resolve("gone.so").toString();
    for (String code : List.of("", "/anon_hugepage (deleted)", "/lib/libother.so")) {
      FakeProcess process = new FakeProcess();
      long base = 0x1000_0000;
      process.map(base, "r--p", file).put(header);
      process.map(base + 0x10000, "r-xp", code);
      process.map(base + 0x20000, "r--p", file).put(header);
      process.map(base + 0x30000, "rw-p", file).put(header);

      LoadedObject object = new MappedObjects(process, ElfFile::open).at(base + 0x30000);
      assertEquals(code.endsWith(".so") ? 0 : base, object == null ? 0 : object.base(), code);
    }
  }

  private String compileProgram(List<String> options) throws Exception {
    String program = folder.resolve("main").toString();
    Path source = Files.writeString(folder.resolve("main.c"), PROGRAM);
    List<String> command =
        new ArrayList<>(List.of("gcc", source.toString(), "-o", program, "-ldl"));
    command.addAll(options);
    assertEquals(0, new ProcessBuilder(command).start().waitFor());
    return program;
  }
}
