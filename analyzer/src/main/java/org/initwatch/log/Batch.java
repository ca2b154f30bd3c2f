package org.initwatch.log;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;
import org.initwatch.event.RawEvent;

/** Events as the log stores them: packed, in groups that become visible all at once. */
final class Batch {
  private static final int EVENT_HEADER = 25;

  private ByteBuffer bytes = ByteBuffer.allocate(64 << 10).order(ByteOrder.LITTLE_ENDIAN);

  void add(RawEvent event) {
    int length = EVENT_HEADER + 8 * event.values().length + event.texts().length;
    if (bytes.remaining() < length) {
      bytes =
          ByteBuffer.allocate(2 * bytes.capacity() + length)
              .order(ByteOrder.LITTLE_ENDIAN)
              .put(bytes.flip());
    }
    bytes.put((byte) event.kind()).putLong(event.time()).putInt(event.pid()).putInt(event.tid());
    bytes.putInt(event.values().length).putInt(event.texts().length);
    for (long value : event.values()) {
      bytes.putLong(value);
    }
    bytes.put(event.texts());
  }

  int size() {
    return bytes.position();
  }

  /** The packed events, valid until the next {@link #add}; the batch is empty afterwards. */
  ByteBuffer take() {
    ByteBuffer packed = bytes.duplicate().flip();
    bytes.clear();
    return packed;
  }

  /** False if the bytes stop being events. */
  static boolean unpack(ByteBuffer packed, Consumer<RawEvent> sink) {
    packed.order(ByteOrder.LITTLE_ENDIAN);
    while (packed.remaining() >= EVENT_HEADER) {
      int kind = packed.get() & 0xff;
      long time = packed.getLong();
      int pid = packed.getInt();
      int tid = packed.getInt();
      int valueCount = packed.getInt();
      int textBytes = packed.getInt();
      if (valueCount < 0 || textBytes < 0 || 8L * valueCount + textBytes > packed.remaining()) {
        return false;
      }
      long[] values = new long[valueCount];
      for (int i = 0; i < valueCount; i++) {
        values[i] = packed.getLong();
      }
      byte[] texts = new byte[textBytes];
      packed.get(texts);
      sink.accept(new RawEvent(kind, time, pid, tid, values, texts));
    }
    return !packed.hasRemaining();
  }
}
