package org.initwatch.process;

import java.util.HashMap;
import java.util.Map;

/**
 * Remembers what it has read until it is pointed at the process again: a runtime takes many reads.
 * A field of a null pointer reads as null, as the readers of its structures expect; any other
 * memory that cannot be read has no value.
 */
public final class PagedMemory implements Memory {
  private static final int PAGE = 1024;
  private static final int NULL_REGION = 64 << 10;
  private static final int PAGE_LIMIT = 8192;
  private static final byte[] UNREADABLE = {};

  private final Map<Long, byte[]> pages = new HashMap<>();
  private Memory source;

  public PagedMemory(Memory source) {
    this.source = source;
  }

  public void refresh(Memory current) {
    source = current;
    pages.clear();
  }

  @Override
  public int read(long address, byte[] into) {
    int done = 0;
    while (done < into.length) {
      byte[] page = page((address + done) & -PAGE);
      if (page.length == 0) {
        break;
      }
      int offset = (int) (address + done) & PAGE - 1;
      int count = Math.min(into.length - done, PAGE - offset);
      System.arraycopy(page, offset, into, done, count);
      done += count;
    }
    return done;
  }

  private byte[] page(long start) {
    if (pages.size() == PAGE_LIMIT) {
      pages.clear();
    }
    return pages.computeIfAbsent(
        start,
        unused -> {
          byte[] page = new byte[PAGE];
          return (start >= 0 && start < NULL_REGION) || source.read(start, page) == PAGE
              ? page
              : UNREADABLE;
        });
  }
}
