package org.initwatch.store.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.store.FieldType;
import org.initwatch.store.MalformedEventException;
import org.initwatch.store.RecordLayout;

/**
 * Reads the documents of a log. Fields that it does not know are skipped, and those that a document
 * lacks get their absent values. It never makes an object of a class that a document names.
 */
final class WireDecoder {
  static final Object NOTHING = new Object();

  private static final Map<String, Class<?>> TYPES =
      Stream.concat(
              Stream.of(Event.class.getPermittedSubclasses()), Stream.of(LogFormat.Batch.class))
          .collect(Collectors.toMap(Class::getSimpleName, type -> type));

  private static final byte[][] COMMON = RecordLayout.inAscii(List.of("time", "pid", "tid"));
  private static final byte[] PART = "Part".getBytes(UTF_8);
  private static final byte[] BATCH = "Batch".getBytes(UTF_8);
  private static final long[] NONE_COMMON = {};

  private final ByteArrayOutputStream parts = new ByteArrayOutputStream();

  static boolean isPart(byte[] document) {
    return WireCursor.isNamed(document, PART);
  }

  static boolean isBatch(byte[] document) {
    return WireCursor.isNamed(document, BATCH);
  }

  /**
   * An {@link Entry}, a {@link LogFormat.Batch}, or a {@link MalformedEventException} that says why
   * it is neither. {@link #NOTHING} for a document that gives nothing by itself.
   */
  Object decode(byte[] document) {
    try {
      return document(new WireCursor(document));
    } catch (MalformedEventException e) {
      return e;
    }
  }

  private Object document(WireCursor in) {
    in.nextWord();
    Class<?> type = TYPES.get(in.word());
    if (type != null) {
      long[] common = new long[COMMON.length];
      Object record = record(in, RecordLayout.of(type), common);
      return record instanceof Event event
          ? new Entry(common[0], (int) common[1], (int) common[2], event)
          : record;
    } else if (in.wordIs(PART) && parts.size() <= LogFormat.BATCH_LIMIT) {
      return part(in);
    } else if (in.word().equals("Format")) {
      return NOTHING;
    }
    throw new MalformedEventException("unknown kind " + in.word());
  }

  private Object part(WireCursor in) {
    in.enter();
    in.nextWord();
    boolean isLast = in.number() != 0;
    in.nextWord();
    parts.writeBytes(in.byteArray());
    if (!isLast) {
      return NOTHING;
    }
    byte[] whole = parts.toByteArray();
    parts.reset();
    if (isPart(whole)) {
      throw new MalformedEventException("a part is made of parts");
    }
    return decode(whole);
  }

  /** {@code common} takes the fields that every event has; it is empty for a nested record. */
  private static Object record(WireCursor in, RecordLayout layout, long[] common) {
    Object[] values = layout.absentValues();
    // Fields come in order, unless a later release has moved one.
    int next = 0;
    int nextCommon = 0;
    for (int end = in.enter(); in.isBefore(end); ) {
      in.nextWord();
      boolean isCommon = nextCommon < common.length && in.wordIs(COMMON[nextCommon]);
      int field = isCommon ? -1 : in.indexOfWord(layout.fieldNamesInAscii(), next);
      int shared = field < 0 && common.length > 0 ? in.indexOfWord(COMMON, nextCommon) : -1;
      if (field >= 0) {
        values[field] = read(in, layout.type(field));
        next = field + 1;
      } else if (shared >= 0) {
        common[shared] = in.number();
        nextCommon = shared + 1;
      } else {
        in.skipValue();
      }
    }
    return layout.make(values);
  }

  private static Object read(WireCursor in, FieldType type) {
    return switch (type.kind()) {
      case LONG -> (Object) in.number();
      case INT -> (Object) (int) in.number();
      case BOOLEAN -> (Object) (in.number() != 0);
      case TEXT -> text(in);
      case ENUM, RESOURCE -> constant(in, type);
      case LIST -> list(in, type.itemType());
      case RECORD -> record(in, type.recordLayout(), NONE_COMMON);
    };
  }

  private static String text(WireCursor in) {
    in.nextWord();
    return in.word();
  }

  private static Object constant(WireCursor in, FieldType type) {
    in.nextWord();
    int index = in.indexOfWord(type.constantNames(), 0);
    if (index < 0 && type.kind() != FieldType.Kind.RESOURCE) {
      throw new MalformedEventException("unknown constant " + in.word());
    }
    return index < 0 ? ResourceNames.parse(in.word()) : type.constants().get(index);
  }

  private static List<Object> list(WireCursor in, FieldType item) {
    List<Object> items = new ArrayList<>(4);
    for (int end = in.enter(); in.isBefore(end); ) {
      items.add(read(in, item));
    }
    return Collections.unmodifiableList(items);
  }
}
