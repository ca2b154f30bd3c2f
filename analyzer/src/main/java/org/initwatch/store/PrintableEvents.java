package org.initwatch.store;

import java.util.List;
import org.initwatch.event.Event;
import org.initwatch.event.Printable;

/** Makes an event of the watcher's own just what a reader of the log will get. */
public final class PrintableEvents {
  private PrintableEvents() {}

  /** The same event with every text made {@link Printable}. */
  public static Event of(Event event) {
    return (Event) record(RecordLayout.of(event.getClass()), event);
  }

  private static Object record(RecordLayout layout, Object record) {
    Object[] values = layout.absentValues();
    for (int field = 0; field < values.length; field++) {
      values[field] = value(layout.type(field), layout.get(record, field));
    }
    return layout.make(values);
  }

  private static Object value(FieldType type, Object value) {
    return switch (type.kind()) {
      case TEXT -> Printable.of((String) value);
      case LIST -> ((List<?>) value).stream().map(item -> value(type.itemType(), item)).toList();
      case RECORD -> record(type.recordLayout(), value);
      default -> value;
    };
  }
}
