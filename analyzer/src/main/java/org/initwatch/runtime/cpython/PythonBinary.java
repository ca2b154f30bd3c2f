package org.initwatch.runtime.cpython;

import org.initwatch.binary.ElfFile;
import org.initwatch.binary.LoadedObject;
import org.initwatch.model.Names;
import org.initwatch.process.Memory;
import org.initwatch.runtime.ProbedProcess;
import org.jspecify.annotations.Nullable;

/**
 * The object that has a process's interpreter in it: libpython, or the program.
 *
 * @param runtime the address of {@code _PyRuntime}
 */
record PythonBinary(LoadedObject object, long runtime) {
  private static final String RUNTIME = "_PyRuntime";
  private static final long COOKIE = 0x7970677562656478L; // "xdebugpy"
  private static final int DESCRIBED_VERSION = 8;
  private static final int DESCRIBED_FREE_THREADING = 16;
  private static final int RELEASE_CANDIDATE = 0xc;

  static @Nullable PythonBinary in(ProbedProcess process) {
    LoadedObject library = process.object(name -> name.startsWith("libpython3."));
    LoadedObject object = library != null ? library : process.program();
    if (object == null) {
      return null;
    }
    // A program that has Python linked in need not export it, and may be stripped.
    long exported = process.addressOfVariable(object, RUNTIME);
    long section = exported != 0 ? 0 : object.elf().addressOfSection(".PyRuntime");
    return exported == 0 && section == 0
        ? null
        : new PythonBinary(object, exported != 0 ? exported : object.base() + section);
  }

  /** Zero if it is not exported. */
  long runtimeBytes() {
    ElfFile.Symbol symbol = object.elf().exported(RUNTIME);
    return symbol == null ? 0 : symbol.size();
  }

  /** Null for a version that is not known. Layouts still change between the betas of one. */
  @Nullable PythonLayout layout(Memory memory) {
    long version = version(memory);
    int minor = (int) (version >> 16) - (3 << 8);
    boolean describesItself = memory.word(runtime) == COOKIE;
    if (minor < PythonLayout.OLDEST
        || minor > PythonLayout.NEWEST
        || (version >> 4 & 0xf) < RELEASE_CANDIDATE
        || describesItself != minor >= 13) {
      return null;
    }
    return new PythonLayout(
        minor,
        describesItself && memory.word(runtime + DESCRIBED_FREE_THREADING) != 0,
        place -> memory.word(runtime + place));
  }

  /** Such as "Python 3.15". */
  String describe(Memory memory) {
    long version = version(memory);
    return version == 0
        ? "the Python in " + Names.fileName(object.path())
        : "Python %d.%d%s"
            .formatted(
                version >> 24 & 0xff,
                version >> 16 & 0xff,
                (version >> 4 & 0xf) < RELEASE_CANDIDATE ? " before its release" : "");
  }

  // As PY_VERSION_HEX. Before 3.11 only the functions that a version added tell.
  private long version(Memory memory) {
    if (memory.word(runtime) == COOKIE) {
      return memory.word(runtime + DESCRIBED_VERSION);
    }
    ElfFile elf = object.elf();
    ElfFile.Symbol version = elf.defined("Py_Version");
    if (version != null) {
      return memory.word(object.base() + version.address());
    }
    return elf.defined("Py_NewRef") != null
        ? 0x030a00f0
        : elf.defined("PyFrame_GetBack") != null ? 0x030900f0 : 0;
  }
}
