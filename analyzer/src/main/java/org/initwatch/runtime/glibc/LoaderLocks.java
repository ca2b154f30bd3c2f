package org.initwatch.runtime.glibc;

import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import org.initwatch.binary.ElfFile;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Resource;
import org.initwatch.runtime.ProbedProcess;

/** Finds the loader's locks: the first adjacent recursive mutexes in {@code _rtld_global}. */
final class LoaderLocks {
  private static final int SIZE_LIMIT = 1 << 16;

  private LoaderLocks() {}

  /** By address. glibc before 2.35 has no TLS lock. */
  static Map<Long, Resource> of(ProbedProcess process) {
    Map<Long, Resource> locks = new LinkedHashMap<>();
    LoadedObject loader = process.loader();
    ElfFile.Symbol global = loader == null ? null : loader.elf().exported("_rtld_global");
    if (loader == null || global == null || global.size() < 0 || global.size() >= SIZE_LIMIT) {
      return locks;
    }
    long start = loader.base() + global.address();
    ByteBuffer bytes = process.memory().upTo(start, (int) global.size());
    int size = Mutex.bytesOn(process.architecture().processor());
    for (int at = 0; at + 3 * size <= bytes.limit() && locks.isEmpty(); at += Long.BYTES) {
      if (Mutex.isRecursive(bytes, at) && Mutex.isRecursive(bytes, at + size)) {
        locks.put(start + at, Resource.LOADER_LOCK);
        locks.put(start + at + size, Resource.LOADER_LIST_LOCK);
        if (Mutex.isRecursive(bytes, at + 2 * size)) {
          locks.put(start + at + 2L * size, Resource.LOADER_TLS_LOCK);
        }
      }
    }
    return locks;
  }
}
