package org.initwatch.runtime.cpython;

import static org.initwatch.runtime.cpython.DamagedObjectException.unlessDamaged;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.initwatch.event.Printable;
import org.initwatch.process.Memory;
import org.jspecify.annotations.Nullable;

/** Reads Python's objects. One that is not of the type asked for has an empty value. */
final class PyObjects {
  private static final int TEXT_LIMIT = 1024;
  private static final int BYTES_LIMIT = 4 << 20;
  private static final int ITEM_LIMIT = 1 << 16;
  private static final int DIGIT_BITS = 30;
  private static final int COMPACT = 8;
  private static final int ASCII = 16;

  /** A frame's slot has tags in these bits from 3.14. */
  private static final long TAGS = 3;

  private static final PyType NO_TYPE = new PyType(0, "", 0);

  private final Memory memory;
  private final PythonLayout layout;
  private final Map<Long, PyType> types = new HashMap<>();
  private final Map<Long, String> texts = new HashMap<>();

  record PyType(long address, String name, long flags) {
    boolean has(Flag flag) {
      return (flags >> flag.bit & 1) != 0;
    }
  }

  enum Flag {
    INLINE_VALUES(2),
    MANAGED_DICT(4),
    HEAP_TYPE(9),
    INTEGER(24),
    LIST(25),
    TUPLE(26),
    BYTES(27),
    TEXT(28),
    DICT(29),
    TYPE(31);

    private final int bit;

    Flag(int bit) {
      this.bit = bit;
    }
  }

  /** A method that is bound to its object. */
  record Bound(String name, long self) {}

  PyObjects(Memory memory, PythonLayout layout) {
    this.memory = memory;
    this.layout = layout;
  }

  Memory memory() {
    return memory;
  }

  PythonLayout layout() {
    return layout;
  }

  long word(long base, Field field) {
    return memory.word(base + layout.of(field));
  }

  int integer(long base, Field field) {
    return memory.integer(base + layout.of(field));
  }

  int byteAt(long address) {
    return memory.bytes(address, 1).get(0) & 0xff;
  }

  /** The object in a slot of a frame, or 0. */
  long slot(long address) {
    long reference = memory.word(address);
    return (reference & TAGS) == TAGS ? 0 : reference & ~TAGS;
  }

  /** The address of what follows an object's header. */
  long bodyOf(long object) {
    return object + layout.of(Field.OBJECT_BODY);
  }

  long bodyWord(long object, int index) {
    return memory.word(bodyOf(object) + (long) Long.BYTES * index);
  }

  /** For any word at all. The type of what is no object has no name. */
  PyType typeOf(long object) {
    return object <= 0 || object % Long.BYTES != 0
        ? NO_TYPE
        : memory
            .tryWord(object + layout.of(Field.OBJECT_TYPE))
            .map(type -> types.computeIfAbsent(type, this::readType))
            .orElse(NO_TYPE);
  }

  private PyType readType(long type) {
    return unlessDamaged(
            () ->
                new PyType(0, "", word(word(type, Field.OBJECT_TYPE), Field.TYPE_FLAGS))
                        .has(Flag.TYPE)
                    ? new PyType(
                        type,
                        memory.text(word(type, Field.TYPE_NAME), 80),
                        word(type, Field.TYPE_FLAGS))
                    : null)
        .orElse(NO_TYPE);
  }

  boolean is(long object, String typeName) {
    return typeOf(object).name.equals(typeName);
  }

  /** Made printable, and cut if it is long. */
  String text(long object) {
    return typeOf(object).has(Flag.TEXT) ? texts.computeIfAbsent(object, this::readText) : "";
  }

  private String readText(long object) {
    int state = integer(object, Field.TEXT_STATE) >>> layout.of(Field.TEXT_KIND_SHIFT);
    int width = state & 7;
    if ((state & COMPACT) == 0 || Integer.bitCount(width) != 1) {
      return "";
    }
    int length = Math.min(TEXT_LIMIT, count(bodyWord(object, 0), Integer.MAX_VALUE));
    ByteBuffer data =
        memory.bytes(
            object + layout.of((state & ASCII) != 0 ? Field.TEXT_ASCII : Field.TEXT_WIDE),
            length * width);
    StringBuilder text = new StringBuilder(length);
    while (data.hasRemaining()) {
      int letter = width == 1 ? data.get() & 0xff : width == 2 ? data.getChar() : data.getInt();
      text.appendCodePoint(Character.isValidCodePoint(letter) ? letter : '?');
    }
    return Printable.of(text.toString());
  }

  ByteBuffer bytes(long object) {
    int length = typeOf(object).has(Flag.BYTES) ? count(bodyWord(object, 0), BYTES_LIMIT) : 0;
    return memory.bytes(object + layout.of(Field.BYTES_DATA), length);
  }

  /** The first items of a tuple or a list. */
  List<Long> items(long object, int limit) {
    PyType type = typeOf(object);
    if (!type.has(Flag.TUPLE) && !type.has(Flag.LIST)) {
      return List.of();
    }
    long first = type.has(Flag.LIST) ? bodyWord(object, 1) : object + layout.of(Field.TUPLE_ITEMS);
    return words(first, Math.min(limit, count(bodyWord(object, 0), Integer.MAX_VALUE)));
  }

  List<Long> items(long object) {
    return items(object, ITEM_LIMIT);
  }

  List<Long> words(long address, int count) {
    ByteBuffer bytes = memory.bytes(address, count * Long.BYTES);
    List<Long> words = new ArrayList<>(count);
    while (bytes.hasRemaining()) {
      words.add(bytes.getLong());
    }
    return words;
  }

  /** The size of an integer of up to 60 bits, without its sign; otherwise 0. */
  long number(long object) {
    if (!typeOf(object).has(Flag.INTEGER)) {
      return 0;
    }
    long size = bodyWord(object, 0);
    long digits = layout.minor() >= 12 ? size >>> 3 : Math.abs(size);
    long number = 0;
    for (int i = 0; digits <= 2 && i < digits; i++) {
      number |= (long) memory.integer(bodyOf(object) + 8 + 4L * i) << (DIGIT_BITS * i);
    }
    return number;
  }

  @Nullable Bound bound(long object) {
    return switch (typeOf(object).name) {
      case "builtin_function_or_method" ->
          new Bound(memory.text(memory.word(bodyWord(object, 0)), 32), bodyWord(object, 1));
      case "method" -> new Bound(nameOfFunction(bodyWord(object, 0)), bodyWord(object, 1));
      default -> null;
    };
  }

  /** That of a function or of a C type's method; otherwise empty. */
  String nameOfFunction(long object) {
    return switch (typeOf(object).name) {
      case "function" -> text(word(word(object, Field.FUNCTION_CODE), Field.CODE_NAME));
      case "method_descriptor" -> text(bodyWord(object, 1));
      default -> "";
    };
  }

  /** What a cell holds; any other object is itself. */
  long outOfCell(long object) {
    return is(object, "cell") ? bodyWord(object, 0) : object;
  }

  /** A length that was read, if it can be one. */
  static int count(long value, int limit) {
    if (value < 0 || value > limit) {
      throw new DamagedObjectException();
    }
    return (int) value;
  }
}
