package org.initwatch.it.trust;

import java.nio.file.Path;
import java.util.List;

/** The Rust compiler, a program on Rust's standard library, and ripgrep. */
final class Rust implements Source {
  private static final String RUSTC = "/usr/bin/rustc";

  @Override
  public String name() {
    return "rust";
  }

  @Override
  public List<Unit> units(Path folder) throws Exception {
    Path source = Commands.RESOURCES.resolve("threads.rs");
    Commands.prepare(folder, List.of(RUSTC, "--edition=2021", source.toString()));
    Commands.prepare(
        folder, List.of("sh", "-c", "mkdir data; seq 20000000 | split -l 100000 - data/"));
    Path data = folder.resolve("data");
    return List.of(
        Unit.script(
            "rustc", RUSTC + " --edition=2021 -O -C codegen-units=8 \"$1\"; cksum threads", source),
        Unit.script("rustc-lto", RUSTC + " --edition=2021 -O -C lto \"$1\"; cksum threads", source),
        Unit.program("threads", folder.resolve("threads").toString()),
        Unit.script("ripgrep", "/usr/bin/rg -j 4 -c '(\\d)7\\d{3}[1-3]$' \"$1\" | sort", data),
        Unit.script(
            "ripgrep-mmap",
            "/usr/bin/rg -j 4 --mmap -w '\\d*[05]1\\d' \"$1\" | sort | cksum",
            data),
        Unit.script("ripgrep-children", "/usr/bin/rg -j 4 --pre tac -c 99 \"$1\" | sort", data));
  }
}
