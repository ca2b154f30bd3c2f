package org.initwatch.runtime.glibc;

import org.initwatch.binary.LoadedObject;
import org.initwatch.process.Memory;
import org.initwatch.runtime.ProbedProcess;

/** A process's variables as they are now. /proc has only those that it started with. */
public final class Environment {
  private static final int COUNT_LIMIT = 4096;
  private static final int TEXT_LIMIT = 256;

  private Environment() {}

  /** Empty if it is not set, or cannot be read. */
  public static String valueOf(ProbedProcess process, String name) {
    LoadedObject libc =
        process.object(file -> file.startsWith("libc.so") || file.startsWith("libc-"));
    Memory memory = process.memory();
    long list =
        libc == null ? 0 : memory.tryWord(process.addressOfVariable(libc, "__environ")).orElse(0L);
    for (int i = 0; list != 0 && i < COUNT_LIMIT; i++) {
      long entry = memory.tryWord(list + (long) i * Long.BYTES).orElse(0L);
      if (entry == 0) {
        break;
      }
      String setting = memory.text(entry, TEXT_LIMIT);
      if (setting.startsWith(name + "=")) {
        return setting.substring(name.length() + 1);
      }
    }
    return "";
  }
}
