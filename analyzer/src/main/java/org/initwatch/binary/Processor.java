package org.initwatch.binary;

import java.util.Arrays;
import java.util.Optional;

/** The processors whose programs can be watched, and what their ABIs name differently. */
public enum Processor {
  X86_64(62, "x86_64-linux-gnu", "ld-linux-x86-64.so.2"),
  AARCH64(183, "aarch64-linux-gnu", "ld-linux-aarch64.so.1");

  private final int elfMachine;
  private final String libraryFolder;
  private final String loader;

  Processor(int elfMachine, String libraryFolder, String loader) {
    this.elfMachine = elfMachine;
    this.libraryFolder = libraryFolder;
    this.loader = loader;
  }

  static Optional<Processor> ofElfMachine(int number) {
    return Arrays.stream(values()).filter(each -> each.elfMachine == number).findFirst();
  }

  /** The name of Debian's folder for its libraries. */
  String libraryFolder() {
    return libraryFolder;
  }

  /** The file name under which programs ask for glibc's loader. */
  public String loader() {
    return loader;
  }
}
