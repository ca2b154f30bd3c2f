package org.initwatch.prove;

import org.initwatch.event.Language;
import org.initwatch.event.Resource;
import org.initwatch.model.JavaSite;
import org.initwatch.model.Library;
import org.initwatch.model.LockOrder;
import org.initwatch.model.Place;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.ThreadHistory;

/** Names for code, locks and threads that hold from run to run. {@code plan.c} makes the same. */
final class Keys {
  private static final long FIRST_LINEAGE = 1;
  private static final long IN_NO_OBJECT = 1;
  private static final int LINEAGE_LIMIT = 100;

  private Keys() {}

  static long ofName(String name) {
    int key = 0;
    for (int i = 0; i < name.length(); i++) {
      char letter = name.charAt(i);
      key = letter < 128 && Character.isLetterOrDigit(letter) ? 31 * key + letter : key;
    }
    return Integer.toUnsignedLong(key | 1 << 31);
  }

  /** Zero for code or memory that is in no object. */
  static long of(Place place) {
    JavaSite java = place.java();
    Library library = place.library();
    if (java != null) {
      return ofName(java.className() + java.method() + java.line());
    }
    return library == null
        ? 0
        : (library.loaded().end() - library.loaded().start()) << 32 ^ place.offset();
  }

  /** An object's lock goes by the object's class. */
  static long of(LockOrder.Lock lock) {
    Place place = lock.place();
    if (lock.type().kind() == Resource.Kind.OBJECT_LOCK) {
      return place.address() >>> 32;
    }
    if (lock.type().isLoaderLock()
        || place.java() != null
        || lock.type().language() == Language.JAVA) {
      return 0;
    }
    return place.library() == null ? IN_NO_OBJECT : of(place);
  }

  /** From the line of threads that created this one, and which of its creations each was. */
  static long lineageOf(ThreadHistory thread, ProcessImage process) {
    return lineageOf(thread, process, LINEAGE_LIMIT);
  }

  private static long lineageOf(ThreadHistory thread, ProcessImage process, int depth) {
    ThreadHistory.Moment birth = thread.createdAt();
    if (birth == null || depth == 0) {
      return FIRST_LINEAGE;
    }
    long ordinal =
        process.threads().stream()
            .map(ThreadHistory::createdAt)
            .filter(
                other ->
                    other != null
                        && other.thread() == birth.thread()
                        && other.epoch() <= birth.epoch())
            .count();
    long mixed =
        (lineageOf(birth.thread(), process, depth - 1) ^ ordinal << 32) * 0x9e3779b97f4a7c15L;
    return mixed ^ mixed >>> 29;
  }
}
