package org.initwatch.store.journal;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import org.initwatch.event.Entry;
import org.initwatch.store.journal.JournalFormat.Field;

/** Writes a journal as the shim does, but a step at a time. */
public final class JournalWriter implements AutoCloseable {
  private final JournalFile header;
  private final FileChannel file;
  private long reserved;

  public JournalWriter(Path path) throws IOException {
    Files.write(path, new byte[JournalFormat.FIRST_SIZE]);
    file = FileChannel.open(path, StandardOpenOption.WRITE);
    header = JournalFile.open(path, true);
    set(Field.MAGIC, JournalFormat.MAGIC);
    set(Field.VERSION, JournalFormat.VERSION);
  }

  void set(Field field, long value) {
    assertTrue(header.set(field, value));
  }

  long get(Field field) {
    return header.get(field);
  }

  public void append(Entry entry) throws IOException {
    finish(reserve(entry), entry);
  }

  /** Takes the room, and writes nothing in it. */
  long reserve(Entry entry) throws IOException {
    int length = bytesOf(entry).limit();
    int toWrap = (int) (JournalFormat.CAPACITY - reserved % JournalFormat.CAPACITY);
    if (length > toWrap) {
      write(reserved, ByteBuffer.allocate(toWrap));
      writeCommit(reserved, toWrap, JournalFormat.KIND_PADDING, 0);
      reserved += toWrap;
    }
    reserved += length;
    set(Field.RESERVED, reserved);
    return reserved - length;
  }

  void announce(long position, Entry entry) throws IOException {
    writeCommit(position, bytesOf(entry).limit(), JournalFormat.KIND_UNFINISHED, 0);
  }

  void finish(long position, Entry entry) throws IOException {
    ByteBuffer bytes = bytesOf(entry);
    int kind = PositionalEvents.encode(entry).kind();
    long checksum = JournalFormat.checksum(kind, bytes, 0, bytes.limit());
    write(position, bytes);
    writeCommit(position, bytes.limit(), kind, checksum);
  }

  /** Goes on as if the records up to there had been written and read. */
  void skipTo(long position) {
    reserved = position;
    set(Field.RESERVED, position);
  }

  /** The size of the file's used part, before the ring goes round. */
  public int usedBytes() {
    return JournalFormat.DATA_OFFSET + (int) reserved;
  }

  private static ByteBuffer bytesOf(Entry entry) {
    RawEvent raw = PositionalEvents.encode(entry);
    int length = JournalFormat.RECORD_HEADER + 8 * raw.values().length + raw.texts().length;
    ByteBuffer bytes = ByteBuffer.allocate((length + 7) & ~7).order(ByteOrder.LITTLE_ENDIAN);
    bytes.putLong(0).putLong(raw.time()).putInt(raw.pid()).putInt(raw.tid());
    bytes.putInt(raw.values().length).putInt(raw.texts().length);
    Arrays.stream(raw.values()).forEach(bytes::putLong);
    return bytes.put(raw.texts()).clear();
  }

  private void writeCommit(long position, int length, int kind, long checksum) throws IOException {
    long commit =
        (JournalFormat.tag(position) << JournalFormat.TAG_SHIFT)
            | (checksum << JournalFormat.CHECKSUM_SHIFT)
            | ((length / 8L) << JournalFormat.LENGTH_SHIFT)
            | kind;
    write(position, ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(0, commit));
  }

  private void write(long position, ByteBuffer bytes) throws IOException {
    file.write(bytes, JournalFormat.DATA_OFFSET + position % JournalFormat.CAPACITY);
  }

  @Override
  public void close() throws IOException {
    header.close();
    file.close();
  }
}
