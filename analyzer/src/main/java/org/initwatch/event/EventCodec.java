package org.initwatch.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;

/**
 * Converts between events and their stored form.
 *
 * <p>Components are stored in order: a string takes the next text; a number, boolean or enum takes
 * the next value; a list takes a value for its size and then its items.
 */
public final class EventCodec {
  /**
   * A record's kind is its position here, from 1. {@code journal_format.h} has the same numbers.
   */
  public static final List<Class<? extends Event>> KINDS =
      List.of(
          Event.RunStart.class,
          Event.ProcessStart.class,
          Event.Forked.class,
          Event.ProcessEnd.class,
          Event.ThreadStart.class,
          Event.ThreadJoined.class,
          Event.ObjectLoaded.class,
          Event.ObjectUnloaded.class,
          Event.Begin.class,
          Event.End.class,
          Event.SymbolLookup.class,
          Event.LoadError.class,
          Event.Request.class,
          Event.JoinUnderLock.class,
          Event.Blocked.class,
          Event.Unblocked.class,
          Event.HandedOver.class,
          Event.FatalSignal.class,
          Event.Label.class,
          Event.Gap.class,
          Event.RankVariable.class,
          Event.Snapshot.class,
          Event.Symbol.class,
          Event.CrashStack.class,
          Event.MissingLibrary.class,
          Event.Timeout.class,
          Event.AlarmSet.class);

  private static final Shape[] SHAPES = new Shape[KINDS.size()];

  private EventCodec() {}

  public static Entry decode(RawEvent raw) throws MalformedEventException {
    if (raw.kind() < 1 || raw.kind() > SHAPES.length) {
      throw new MalformedEventException("unknown kind " + raw.kind());
    }
    return new Entry(
        raw.time(), raw.pid(), raw.tid(), (Event) shape(raw.kind()).read(new Source(raw)));
  }

  public static RawEvent encode(Entry entry) {
    int kind = KINDS.indexOf(entry.event().getClass()) + 1;
    LongStream.Builder values = LongStream.builder();
    ByteArrayOutputStream texts = new ByteArrayOutputStream();
    shape(kind).write(entry.event(), values, texts);
    return new RawEvent(
        kind,
        entry.time(),
        entry.pid(),
        entry.tid(),
        values.build().toArray(),
        texts.toByteArray());
  }

  // Built on first use: most runs see few kinds, and start-up time counts.
  private static Shape shape(int kind) {
    if (SHAPES[kind - 1] == null) {
      SHAPES[kind - 1] = shapeOf(KINDS.get(kind - 1));
    }
    return SHAPES[kind - 1];
  }

  private static Shape shapeOf(Type type) {
    if (type instanceof ParameterizedType list) {
      return new ListShape(shapeOf(list.getActualTypeArguments()[0]));
    }
    Class<?> plain = (Class<?>) type;
    if (plain.isRecord()) {
      return new RecordShape(plain);
    }
    return plain == String.class
        ? new TextShape()
        : plain.isEnum() ? new EnumShape(plain) : new NumberShape(plain, false);
  }

  private interface Shape {
    Object read(Source source) throws MalformedEventException;

    void write(Object value, LongStream.Builder values, ByteArrayOutputStream texts);
  }

  private static final class Source {
    private final RawEvent raw;
    private int nextValue;
    private int nextText;

    Source(RawEvent raw) {
      this.raw = raw;
    }

    long value() throws MalformedEventException {
      if (nextValue == raw.values().length) {
        throw new MalformedEventException("too few values for kind " + raw.kind());
      }
      return raw.values()[nextValue++];
    }

    String text() throws MalformedEventException {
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

    boolean hasValue() {
      return nextValue < raw.values().length;
    }

    int remaining() {
      return raw.values().length - nextValue + raw.texts().length - nextText;
    }
  }

  private static final class TextShape implements Shape {
    @Override
    public Object read(Source source) throws MalformedEventException {
      return source.text();
    }

    @Override
    public void write(Object value, LongStream.Builder values, ByteArrayOutputStream texts) {
      texts.writeBytes(Printable.of((String) value).getBytes(UTF_8));
      texts.write(0);
    }
  }

  private record NumberShape(Class<?> type, boolean isOptional) implements Shape {
    @Override
    public Object read(Source source) throws MalformedEventException {
      long value = isOptional && !source.hasValue() ? 0 : source.value();
      if (type == long.class || type == Long.class) {
        return value;
      }
      return type == boolean.class ? (Object) (value != 0) : (Object) (int) value;
    }

    @Override
    public void write(Object value, LongStream.Builder values, ByteArrayOutputStream texts) {
      values.add(value instanceof Boolean flag ? (flag ? 1 : 0) : ((Number) value).longValue());
    }
  }

  private static final class EnumShape implements Shape {
    private final List<Object> constants;

    EnumShape(Class<?> type) {
      constants = List.of((Object[]) Objects.requireNonNull(type.getEnumConstants()));
    }

    @Override
    public Object read(Source source) throws MalformedEventException {
      long index = source.value();
      if (index < 0 || index >= constants.size()) {
        throw new MalformedEventException("unknown constant " + index);
      }
      return constants.get((int) index);
    }

    @Override
    public void write(Object value, LongStream.Builder values, ByteArrayOutputStream texts) {
      values.add(constants.indexOf(value));
    }
  }

  private record ListShape(Shape item) implements Shape {
    @Override
    public Object read(Source source) throws MalformedEventException {
      long size = source.value();
      if (size < 0 || size > source.remaining()) {
        throw new MalformedEventException("a list of " + size + " items does not fit its record");
      }
      Object[] items = new Object[(int) size];
      for (int i = 0; i < size; i++) {
        items[i] = item.read(source);
      }
      return List.of(items);
    }

    @Override
    public void write(Object value, LongStream.Builder values, ByteArrayOutputStream texts) {
      List<?> items = (List<?>) value;
      values.add(items.size());
      for (Object each : items) {
        item.write(each, values, texts);
      }
    }
  }

  private static final class RecordShape implements Shape {
    private final Constructor<?> constructor;
    private final Method[] accessors;
    private final Shape[] parts;

    RecordShape(Class<?> type) {
      RecordComponent[] components = type.getRecordComponents();
      accessors = new Method[components.length];
      parts = new Shape[components.length];
      for (int i = 0; i < parts.length; i++) {
        accessors[i] = components[i].getAccessor();
        parts[i] =
            components[i].isAnnotationPresent(Added.class)
                ? new NumberShape(components[i].getType(), true)
                : shapeOf(components[i].getGenericType());
      }
      constructor = type.getConstructors()[0];
      constructor.setAccessible(true); // Skips the access check on every call.
    }

    @Override
    public Object read(Source source) throws MalformedEventException {
      Object[] arguments = new Object[parts.length];
      for (int i = 0; i < parts.length; i++) {
        arguments[i] = parts[i].read(source);
      }
      try {
        return constructor.newInstance(arguments);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError(constructor.toString(), e);
      }
    }

    @Override
    public void write(Object value, LongStream.Builder values, ByteArrayOutputStream texts) {
      for (int i = 0; i < parts.length; i++) {
        try {
          parts[i].write(accessors[i].invoke(value), values, texts);
        } catch (ReflectiveOperationException e) {
          throw new LinkageError(accessors[i].toString(), e);
        }
      }
    }
  }
}
