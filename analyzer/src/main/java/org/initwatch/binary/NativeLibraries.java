package org.initwatch.binary;

import java.util.HashMap;
import java.util.Map;
import jnr.ffi.LibraryLoader;
import jnr.ffi.Pointer;
import org.initwatch.event.Failure;
import org.jspecify.annotations.Nullable;

/** The C libraries that the probe calls. Each is loaded on first use, and may be missing. */
public final class NativeLibraries {
  public static final String REMEDY =
      "Use a system with glibc, and set TMPDIR to a folder that is not mounted noexec.";

  /** A library's functions, or the error that kept it from loading. */
  private static final Map<Class<?>, Object> LOADED = new HashMap<>();

  /** From glibc. */
  public interface C {
    long ptrace(int request, int tid, long address, long data);

    long ptrace(int request, int tid, long address, long[] data);

    long syscall(long number, long first, long[] second, long[] third);

    int waitpid(int tid, @jnr.ffi.annotations.Out int[] status, int options);

    int open(String path, int flags);

    int close(int descriptor);

    int socket(int family, int type, int protocol);

    long read(int descriptor, byte[] into, long length);

    long write(int descriptor, byte[] bytes, long length);

    String gnu_get_libc_version();

    void free(long memory);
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

    int dwarf_getscopes(long[] die, long address, long[] scopes);

    int dwarf_getscopes_die(long die, long[] scopes);

    int dwarf_tag(long die);

    long dwarf_attr(long die, int name, long[] attribute);

    int dwarf_formudata(long[] attribute, long[] value);

    int dwarf_getsrcfiles(long[] die, long[] files, long count);

    @Nullable String dwarf_filesrc(long files, long index, long time, long length);
  }

  /** From NVIDIA's management library. Zero is success. */
  public interface Nvml {
    int nvmlInit_v2();

    int nvmlDeviceGetCount_v2(int[] count);

    int nvmlDeviceGetHandleByIndex_v2(int index, long[] device);

    int nvmlDeviceGetUtilizationRates(long device, int[] percentages);
  }

  /** From libzstd. A result may be an error. */
  public interface Zstd {
    long ZSTD_createDStream();

    long ZSTD_initDStream(long stream);

    int ZSTD_versionNumber();

    long ZSTD_DCtx_setParameter(long stream, int parameter, int value);

    long ZSTD_decompressStream(long stream, long[] output, long[] input);

    long ZSTD_freeDStream(long stream);

    int ZSTD_isError(long result);

    String ZSTD_getErrorName(long result);
  }

  private NativeLibraries() {}

  public static @Nullable Zstd zstd() {
    return load(Zstd.class, "libzstd.so.1");
  }

  public static @Nullable Nvml nvml() {
    return load(Nvml.class, "libnvidia-ml.so.1");
  }

  public static @Nullable C c() {
    return load(C.class, "libc.so.6");
  }

  public static @Nullable Demangler demangler() {
    return load(Demangler.class, "libstdc++.so.6");
  }

  public static @Nullable Dwarf dwarf() {
    return load(Dwarf.class, "libdw.so.1");
  }

  /** JNR may then have left its half-unpacked library to a shutdown hook. */
  public static synchronized boolean anyFailedToLoad() {
    return LOADED.values().stream().anyMatch(Throwable.class::isInstance);
  }

  /** Why {@link #c} gives null. */
  public static String whyNoC() {
    return "initwatch cannot call libc.so.6 (" + whyNotLoaded(C.class) + ")";
  }

  static synchronized String whyNotLoaded(Class<?> functions) {
    return LOADED.get(functions) instanceof Throwable error
        ? Failure.reason(error).lines().findFirst().orElse("")
        : "";
  }

  static synchronized <T> @Nullable T load(Class<T> functions, String file) {
    Object loaded = LOADED.computeIfAbsent(functions, unused -> tryToLoad(functions, file));
    return functions.isInstance(loaded) ? functions.cast(loaded) : null;
  }

  private static Object tryToLoad(Class<?> functions, String file) {
    try {
      // Generating stubs would take longer than all the calls that they would speed up.
      System.setProperty("jnr.ffi.asm.enabled", "false");
      return LibraryLoader.create(functions).failImmediately().load(file);
    } catch (LinkageError | RuntimeException missing) {
      return missing;
    }
  }
}
