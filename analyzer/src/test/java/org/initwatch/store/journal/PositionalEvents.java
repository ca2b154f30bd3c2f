package org.initwatch.store.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.initwatch.event.Entry;
import org.initwatch.event.RandomEvents;
import org.initwatch.store.FieldType;
import org.initwatch.store.RecordLayout;

/** Encodes events as the shim does, for tests of their readers. */
public final class PositionalEvents {
  private final LongStream.Builder values = LongStream.builder();
  private final ByteArrayOutputStream texts = new ByteArrayOutputStream();

  private PositionalEvents() {}

  /** One that has no field which the positional layouts lack. */
  static Entry random(Random random) {
    return PositionalCodec.decode(encode(RandomEvents.entry(random, kinds())));
  }

  static List<Class<?>> kinds() {
    return PositionalLayouts.KINDS.stream().<Class<?>>map(stored -> stored.type()).toList();
  }

  static RawEvent encode(Entry entry) {
    PositionalEvents out = new PositionalEvents();
    out.record(RecordLayout.of(entry.event().getClass()), entry.event());
    return new RawEvent(
        kinds().indexOf(entry.event().getClass()) + 1,
        entry.time(),
        entry.pid(),
        entry.tid(),
        out.values.build().toArray(),
        out.texts.toByteArray());
  }

  private void record(RecordLayout layout, Object record) {
    for (int field : PositionalLayouts.fieldsOf(layout)) {
      write(layout.type(field), layout.get(record, field));
    }
  }

  private void write(FieldType type, Object value) {
    switch (type.kind()) {
      case LONG, INT -> values.add(((Number) value).longValue());
      case BOOLEAN -> values.add(value.equals(true) ? 1 : 0);
      case TEXT -> texts.writeBytes((value + "\0").getBytes(UTF_8));
      case ENUM, RESOURCE -> values.add(type.constants().indexOf(value));
      case LIST -> {
        values.add(((List<?>) value).size());
        ((List<?>) value).forEach(item -> write(type.itemType(), item));
      }
      case RECORD -> record(type.recordLayout(), value);
    }
  }
}
