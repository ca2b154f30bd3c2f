package org.initwatch.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;

/** The fields of a record, by index. It is made on first use, since most runs see few kinds. */
public final class RecordLayout {
  private static final ClassValue<RecordLayout> LAYOUTS =
      new ClassValue<>() {
        @Override
        protected RecordLayout computeValue(Class<?> type) {
          return new RecordLayout(type);
        }
      };

  private final String name;
  private final List<String> fieldNames = new ArrayList<>();
  private final byte[][] fieldNamesInAscii;
  private final FieldType[] types;
  private final Method[] accessors;
  private final Object[] absentValues;
  private final Constructor<?> constructor;

  private RecordLayout(Class<?> type) {
    RecordComponent[] components = type.getRecordComponents();
    name = type.getSimpleName();
    types = new FieldType[components.length];
    accessors = new Method[components.length];
    absentValues = new Object[components.length];
    Class<?>[] parameters = new Class<?>[components.length];
    for (int i = 0; i < components.length; i++) {
      fieldNames.add(components[i].getName());
      types[i] = FieldType.of(components[i].getGenericType());
      accessors[i] = components[i].getAccessor();
      accessors[i].setAccessible(true); // Skips the access check on every call.
      absentValues[i] = types[i].absent();
      parameters[i] = components[i].getType();
    }
    fieldNamesInAscii = inAscii(fieldNames);
    try {
      constructor = type.getDeclaredConstructor(parameters);
      constructor.setAccessible(true);
    } catch (NoSuchMethodException e) {
      throw new LinkageError(name, e);
    }
  }

  public static RecordLayout of(Class<?> type) {
    return LAYOUTS.get(type);
  }

  public String name() {
    return name;
  }

  public List<String> fieldNames() {
    return fieldNames;
  }

  public byte[][] fieldNamesInAscii() {
    return fieldNamesInAscii;
  }

  /** Names in the form in which a reader compares them. */
  public static byte[][] inAscii(List<?> names) {
    return names.stream().map(name -> name.toString().getBytes(UTF_8)).toArray(byte[][]::new);
  }

  public FieldType type(int field) {
    return types[field];
  }

  public Object get(Object record, int field) {
    try {
      return accessors[field].invoke(record);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(accessors[field].toString(), e);
    }
  }

  /** A new array, to be filled in and given to {@link #make}. */
  public Object[] absentValues() {
    return absentValues.clone();
  }

  public Object make(Object[] values) {
    try {
      return constructor.newInstance(values);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(constructor.toString(), e);
    }
  }
}
