package org.initwatch.store.journal;

import java.util.List;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.store.EntrySink;
import org.initwatch.store.FieldType;
import org.initwatch.store.MalformedEventException;
import org.initwatch.store.RecentTexts;
import org.initwatch.store.RecordLayout;

/**
 * Reads events as the journal and log format 1 store them. A string takes the next text; a number,
 * boolean or constant takes the next value; a list takes a value for its size, and then its items.
 */
public final class PositionalCodec {
  private final RawEvent raw;
  private int nextValue;
  private int nextText;

  private PositionalCodec(RawEvent raw) {
    this.raw = raw;
  }

  public static void decode(RawEvent raw, EntrySink sink) {
    Entry entry;
    try {
      entry = decode(raw);
    } catch (MalformedEventException e) {
      sink.skip(e);
      return;
    }
    sink.accept(entry);
  }

  static Entry decode(RawEvent raw) {
    if (raw.kind() < 1 || raw.kind() > PositionalLayouts.KINDS.size()) {
      throw new MalformedEventException("unknown kind " + raw.kind());
    }
    RecordLayout layout = RecordLayout.of(PositionalLayouts.KINDS.get(raw.kind() - 1).type());
    return new Entry(
        raw.time(), raw.pid(), raw.tid(), (Event) new PositionalCodec(raw).record(layout));
  }

  private Object record(RecordLayout layout) {
    Object[] values = layout.absentValues();
    for (int field : PositionalLayouts.fieldsOf(layout)) {
      values[field] = read(layout.type(field));
    }
    return layout.make(values);
  }

  private Object read(FieldType type) {
    return switch (type.kind()) {
      case LONG -> (Object) value();
      case INT -> (Object) (int) value();
      case BOOLEAN -> (Object) (value() != 0);
      case TEXT -> text();
      case ENUM, RESOURCE -> constant(type.constants());
      case LIST -> list(type.itemType());
      case RECORD -> record(type.recordLayout());
    };
  }

  private Object constant(List<?> constants) {
    long index = value();
    if (index < 0 || index >= constants.size()) {
      throw new MalformedEventException("unknown constant " + index);
    }
    return constants.get((int) index);
  }

  private List<Object> list(FieldType item) {
    long size = value();
    if (size < 0 || size > raw.values().length - nextValue + raw.texts().length - nextText) {
      throw new MalformedEventException("a list of " + size + " items does not fit its record");
    }
    Object[] items = new Object[(int) size];
    for (int i = 0; i < size; i++) {
      items[i] = read(item);
    }
    return List.of(items);
  }

  private long value() {
    if (nextValue == raw.values().length) {
      throw new MalformedEventException("too few values for kind " + raw.kind());
    }
    return raw.values()[nextValue++];
  }

  private String text() {
    byte[] texts = raw.texts();
    for (int end = nextText; end < texts.length; end++) {
      if (texts[end] == 0) {
        String text = RecentTexts.of(texts, nextText, end);
        nextText = end + 1;
        return text;
      }
    }
    throw new MalformedEventException("too few texts for kind " + raw.kind());
  }
}
