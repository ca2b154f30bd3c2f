package org.initwatch.probe;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import jnr.ffi.LibraryLoader;
import jnr.ffi.Pointer;
import org.jspecify.annotations.Nullable;

/** The C libraries that the probe calls. Each is loaded on first use, and may be missing. */
public final class NativeLibraries {
  private static final Map<Class<?>, Optional<Object>> LOADED = new HashMap<>();

  /** From glibc. */
  public interface C {
    long ptrace(int request, int tid, long address, long data);

    long ptrace(int request, int tid, long address, long[] data);

    long syscall(long number, long first, long[] second, long[] third);

    int waitpid(int tid, @jnr.ffi.annotations.Out int[] status, int options);

    int open(String path, int flags);

    int close(int descriptor);

    String gnu_get_libc_version();

    void free(Pointer memory);
  }

  /** From libstdc++. */
  public interface Demangler {
    @Nullable Pointer __cxa_demangle(String name, long buffer, long length, long status);
  }

  /** From elfutils. A "die" is a Dwarf_Die, which holds no pointer to itself and can be copied. */
  public interface Dwarf {
    long dwarf_begin(int descriptor, int command);

    int dwarf_end(long dwarf);

    int dwarf_nextcu(
        long dwarf,
        long offset,
        long[] next,
        long[] headerSize,
        long abbreviations,
        long addressSize,
        long offsetSize);

    long dwarf_offdie(long dwarf, long offset, long[] die);

    int dwarf_haspc(long[] die, long address);

    long dwarf_getsrc_die(long[] die, long address);

    int dwarf_lineno(long line, int[] number);

    @Nullable String dwarf_linesrc(long line, long time, long length);
  }

  private NativeLibraries() {}

  public static @Nullable C c() {
    return load(C.class, "libc.so.6");
  }

  /**
   * The head of a thread's list of robust mutexes, which glibc keeps in its control block; or 0.
   */
  static long robustListOf(int tid) {
    C c = c();
    long[] head = new long[1];
    return c != null && c.syscall(X86.GET_ROBUST_LIST, tid, head, new long[1]) == 0 ? head[0] : 0;
  }

  public static @Nullable Demangler demangler() {
    return load(Demangler.class, "libstdc++.so.6");
  }

  public static @Nullable Dwarf dwarf() {
    return load(Dwarf.class, "libdw.so.1");
  }

  /** JNR may then have left its half-unpacked library to a shutdown hook. */
  public static synchronized boolean anyFailedToLoad() {
    return LOADED.containsValue(Optional.empty());
  }

  private static synchronized <T> @Nullable T load(Class<T> functions, String file) {
    return LOADED
        .computeIfAbsent(
            functions,
            unused -> {
              try {
                // Generating stubs would take longer than all the calls that they would speed up.
                System.setProperty("jnr.ffi.asm.enabled", "false");
                return Optional.of(LibraryLoader.create(functions).failImmediately().load(file));
              } catch (LinkageError | RuntimeException missing) {
                return Optional.empty();
              }
            })
        .map(functions::cast)
        .orElse(null);
  }
}
