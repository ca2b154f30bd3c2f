package org.initwatch.store.journal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.initwatch.event.Failure;
import org.initwatch.store.Versions;
import org.initwatch.store.journal.JournalFormat.Field;

/** The bytes of a journal. It is not mapped, because a file that is cut short would then fault. */
final class JournalFile implements AutoCloseable {
  private final Path path;
  private final FileChannel file;

  private JournalFile(Path path, FileChannel file) {
    this.path = path;
    this.file = file;
  }

  static JournalFile open(Path path, boolean writable) {
    if (!Files.isRegularFile(path)) {
      throw new Failure(path + " is not a journal: it is missing, or not a file");
    }
    try {
      return new JournalFile(
          path,
          writable
              ? FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)
              : FileChannel.open(path));
    } catch (IOException e) {
      throw new Failure("cannot read " + path, e);
    }
  }

  /** Fails unless the header is one that this release reads. */
  void requireKnownFormat() {
    if (size() < JournalFormat.DATA_OFFSET) {
      throw new Failure(path + " is not a journal: it is empty or cut short");
    }
    if (get(Field.MAGIC) != JournalFormat.MAGIC) {
      throw new Failure(path + " is not a journal: its header is damaged");
    }
    if (get(Field.VERSION) != JournalFormat.VERSION) {
      throw Versions.unknown(path, get(Field.VERSION), JournalFormat.VERSION);
    }
  }

  boolean isRemoved() {
    return !Files.exists(path);
  }

  long size() {
    try {
      return file.size();
    } catch (IOException e) {
      throw new Failure("cannot read " + path, e);
    }
  }

  long get(Field field) {
    return word(field.offset);
  }

  /** The commit word at a position in the ring. */
  long commitAt(long position) {
    return word(offsetOf(position));
  }

  private long word(long offset) {
    ByteBuffer word = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN);
    read(word, offset);
    return word.limit() < 8 ? 0 : word.getLong(0);
  }

  /** False if it could not be written, which costs the writers only room. */
  boolean set(Field field, long value) {
    try {
      ByteBuffer word = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(0, value);
      return file.write(word, field.offset) == 8;
    } catch (IOException e) {
      return false;
    }
  }

  /** Fills a buffer from a position in the ring, as far as the file goes, and flips it. */
  void fill(ByteBuffer buffer, long position) {
    read(buffer, offsetOf(position));
  }

  private void read(ByteBuffer buffer, long offset) {
    try {
      for (int read = 0; read >= 0 && buffer.hasRemaining(); ) {
        read = file.read(buffer, offset + buffer.position());
      }
      buffer.flip();
    } catch (IOException e) {
      throw new Failure("cannot read " + path, e);
    }
  }

  private static long offsetOf(long position) {
    return JournalFormat.DATA_OFFSET + position % JournalFormat.CAPACITY;
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw new Failure("cannot close " + path, e);
    }
  }
}
