package org.initwatch.event;

import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Well-formed events that mean nothing. They draw on few values, so that they refer to each other.
 */
public final class RandomEvents {
  private static final long[] NUMBERS = {
    0, 0, 1, 1, 2, 3, 11, 0x1000, 0x1100, 0x2000, 0x2100, 0x9000, -1, Long.MAX_VALUE, Long.MIN_VALUE
  };
  private static final List<String> TEXTS =
      List.of(
          "",
          "/opt/liba.so",
          "/opt/libb.so.1",
          "/lib/libc.so.6",
          "/lib/ld-linux-x86-64.so.2",
          "exit",
          "a.B;run;3;B.java",
          "RANK=1",
          "模型😀",
          "é<&>\"]]>%s$1\\",
          "/",
          "=");

  private RandomEvents() {}

  public static Entry entry(Random random) {
    return entry(random, List.of(Event.class.getPermittedSubclasses()));
  }

  public static Entry entry(Random random, List<Class<?>> kinds) {
    Class<?> kind = kinds.get(random.nextInt(kinds.size()));
    return new Entry(
        number(random), 1 + random.nextInt(2), 1 + random.nextInt(3), (Event) of(kind, random));
  }

  private static long number(Random random) {
    return NUMBERS[random.nextInt(NUMBERS.length)];
  }

  private static Object of(Type type, Random random) {
    if (type instanceof ParameterizedType list) {
      return Stream.generate(() -> of(list.getActualTypeArguments()[0], random))
          .limit(random.nextInt(4))
          .toList();
    }
    Class<?> plain = (Class<?>) type;
    if (plain == Resource.class) {
      return ResourceCodes.ALL.get(random.nextInt(ResourceCodes.ALL.size()));
    } else if (plain.isRecord()) {
      return record(plain, random);
    } else if (plain.isEnum()) {
      return plain.getEnumConstants()[random.nextInt(plain.getEnumConstants().length)];
    } else if (plain == String.class) {
      return TEXTS.get(random.nextInt(TEXTS.size()));
    } else if (plain == boolean.class) {
      return random.nextBoolean();
    } else if (plain == long.class || plain == Long.class) {
      return number(random);
    }
    return random.nextInt(4) == 0 ? (int) number(random) : 1 + random.nextInt(3);
  }

  private static Object record(Class<?> type, Random random) {
    try {
      return type.getConstructor(
              Arrays.stream(type.getRecordComponents())
                  .map(part -> part.getType())
                  .toArray(Class<?>[]::new))
          .newInstance(
              Arrays.stream(type.getRecordComponents())
                  .map(part -> of(part.getGenericType(), random))
                  .toArray());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(type.getName(), e);
    }
  }
}
