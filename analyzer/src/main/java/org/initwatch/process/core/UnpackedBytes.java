package org.initwatch.process.core;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.initwatch.event.Failure;
import org.jspecify.annotations.Nullable;

/**
 * A compressed core. That can only be read from its start, so it is copied to a private temporary
 * file, which has no name. Zeros take no room there. Neither do large parts until they are read,
 * which costs another pass.
 */
final class UnpackedBytes implements CoreBytes {
  private static final int BLOCK = 1 << 16;
  private static final byte[] ZEROS = new byte[BLOCK];
  private static final int PASSES_FOR_ONE_PART = 2;

  /** More than what follows the last segment, so that the stream's checksum is reached. */
  private static final long TRAILER_BYTES = 128 << 20;

  private final Path file;
  private final Compression compression;
  private final FileChannel copy;
  private final byte[] block = new byte[BLOCK];

  /** From start to end, in whole blocks: the parts that the copy lacks. */
  private final NavigableMap<Long, Long> leftOut = new TreeMap<>();

  private @Nullable InputStream stream;
  private long reached;
  private boolean hasEnded;
  private int furtherPasses;
  private String damage = "";

  UnpackedBytes(Path file, Compression compression) {
    this.file = file;
    this.compression = compression;
    try {
      copy =
          FileChannel.open(
              Files.createTempFile("initwatch-", ".core"), READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw noRoom(e);
    }
  }

  @Override
  public void expectNoReads(long offset, long length) {
    long start = Math.max(reached, (offset + BLOCK - 1) & -BLOCK);
    long end = (offset + length) & -BLOCK;
    if (start < end && partIn(leftOut, start, end) == null) {
      leftOut.put(start, end);
    }
  }

  @Override
  public void read(long offset, ByteBuffer into) throws IOException {
    unpackUpTo(offset + into.remaining());
    long end = Math.min(reached, offset + into.remaining());
    for (Long part; offset < end && (part = partIn(leftOut, offset, end)) != null; ) {
      fetch(
          ++furtherPasses > PASSES_FOR_ONE_PART ? leftOut : leftOut.subMap(part, true, part, true));
    }
    int last = into.position() + (int) Math.max(0, end - offset);
    new PlainBytes(copy).read(offset, into);
    // The copy ends at its last block that is not zero.
    while (into.position() < last) {
      into.put(ZEROS, 0, Math.min(BLOCK, last - into.position()));
    }
  }

  @Override
  public long length(long expected) throws IOException {
    unpackUpTo(expected + TRAILER_BYTES);
    return reached;
  }

  @Override
  public String damage() {
    return damage;
  }

  private void unpackUpTo(long end) throws IOException {
    if (stream == null) {
      stream = reopen();
    }
    while (reached < end && !hasEnded) {
      int count = nextBlock(stream);
      if (partIn(leftOut, reached, reached + 1) == null) {
        store(reached, count);
      }
      reached += count;
      hasEnded = count < BLOCK;
    }
  }

  private void fetch(NavigableMap<Long, Long> parts) throws IOException {
    long end = Math.min(reached, parts.lastEntry().getValue());
    try (InputStream again = reopen()) {
      for (long at = 0; at < end; at += BLOCK) {
        int count = nextBlock(again);
        if (partIn(parts, at, at + 1) != null) {
          store(at, count);
        }
      }
    }
    parts.clear();
  }

  /** The start of one that overlaps a range. */
  private static @Nullable Long partIn(NavigableMap<Long, Long> parts, long start, long end) {
    Map.Entry<Long, Long> part = parts.lowerEntry(end);
    return part != null && part.getValue() > start ? part.getKey() : null;
  }

  private InputStream reopen() throws IOException {
    InputStream packed = Files.newInputStream(file);
    try {
      return compression.unpack(packed, file);
    } catch (EOFException e) {
      packed.close();
      throw new Failure(file + " is truncated within the header of its compression");
    } catch (IOException | Failure e) {
      packed.close();
      throw e;
    }
  }

  /** Less than a block where the stream ends, in whatever way. */
  private int nextBlock(InputStream from) {
    int count = 0;
    try {
      for (int more; count < BLOCK && (more = from.read(block, count, BLOCK - count)) >= 0; ) {
        count += more;
      }
    } catch (EOFException cutOff) {
      return count;
    } catch (IOException e) {
      damage = compression.tool() + " says \"" + Failure.reason(e) + "\"";
    }
    return count;
  }

  private void store(long offset, int count) {
    ByteBuffer rest = ByteBuffer.wrap(block, 0, count);
    try {
      while (rest.hasRemaining() && !Arrays.equals(block, 0, count, ZEROS, 0, count)) {
        copy.write(rest, offset + rest.position());
      }
    } catch (IOException e) {
      throw noRoom(e);
    }
  }

  private Failure noRoom(IOException cause) {
    return new Failure(
        "cannot unpack %s in %s (%s). Set TMPDIR to a folder with room."
            .formatted(file, System.getProperty("java.io.tmpdir"), Failure.reason(cause)));
  }

  @Override
  public void close() throws IOException {
    try (copy) {
      if (stream != null) {
        stream.close();
      }
    }
  }
}
