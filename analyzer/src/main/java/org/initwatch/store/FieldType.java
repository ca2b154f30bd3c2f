package org.initwatch.store;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Objects;
import org.initwatch.event.Resource;
import org.initwatch.event.ResourceCodes;
import org.jspecify.annotations.Nullable;

/**
 * The type of an event or of one of its fields, as both codecs walk it.
 *
 * @param absent the value of a field that a log lacks: zero, empty, or the first constant
 * @param constants those of an enum or a resource, in the order of their codes
 * @param item the type of a list's items
 * @param layout that of a record
 */
@SuppressWarnings("ArrayRecordComponent") // None is compared.
public record FieldType(
    Kind kind,
    Object absent,
    List<?> constants,
    byte[][] constantNames,
    @Nullable FieldType item,
    @Nullable RecordLayout layout) {

  /** All that a field may be. */
  public enum Kind {
    LONG,
    INT,
    BOOLEAN,
    TEXT,
    ENUM,
    RESOURCE,
    LIST,
    RECORD
  }

  static FieldType of(Type type) {
    if (type instanceof ParameterizedType list) {
      return new FieldType(
          Kind.LIST,
          List.of(),
          List.of(),
          new byte[0][],
          of(list.getActualTypeArguments()[0]),
          null);
    }
    Class<?> plain = (Class<?>) type;
    if (plain.isRecord()) {
      RecordLayout layout = RecordLayout.of(plain);
      return new FieldType(
          Kind.RECORD, layout.make(layout.absentValues()), List.of(), new byte[0][], null, layout);
    } else if (plain.isEnum()) {
      return oneOf(Kind.ENUM, List.of((Object[]) Objects.requireNonNull(plain.getEnumConstants())));
    } else if (plain == Resource.class) {
      return oneOf(Kind.RESOURCE, ResourceCodes.ALL);
    } else if (plain == String.class) {
      return simple(Kind.TEXT, "");
    } else if (plain == boolean.class) {
      return simple(Kind.BOOLEAN, false);
    } else if (plain == long.class || plain == Long.class) {
      return simple(Kind.LONG, 0L);
    } else if (plain == int.class || plain == Integer.class) {
      return simple(Kind.INT, 0);
    }
    throw new LinkageError("an event cannot have a field of " + plain);
  }

  private static FieldType oneOf(Kind kind, List<?> constants) {
    return new FieldType(
        kind, constants.get(0), constants, RecordLayout.inAscii(constants), null, null);
  }

  private static FieldType simple(Kind kind, Object absent) {
    return new FieldType(kind, absent, List.of(), new byte[0][], null, null);
  }

  public FieldType itemType() {
    return Objects.requireNonNull(item);
  }

  public RecordLayout recordLayout() {
    return Objects.requireNonNull(layout);
  }
}
