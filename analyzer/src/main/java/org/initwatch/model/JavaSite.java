package org.initwatch.model;

import java.util.regex.Pattern;
import org.initwatch.event.Frame;
import org.initwatch.event.Language;
import org.jspecify.annotations.Nullable;

/**
 * A place in Java code. Parts that are not known are empty, or zero.
 *
 * @param field the one that has the lock which is taken here, as {@code Class.field}
 * @param madeAtLine where this method made that lock
 * @param isOfWholeMethod whether that is the monitor of a synchronized method
 */
public record JavaSite(
    String className,
    String method,
    int line,
    String file,
    String field,
    int madeAtLine,
    boolean isOfWholeMethod) {
  private static final Pattern LINE = Pattern.compile("\\d{1,9}");

  /** Reads the agent's {@code class;method;line;file;lock}; null for any other text. */
  static @Nullable JavaSite parse(String label) {
    String[] parts = label.split(";", 5);
    if (parts.length < 4 || !LINE.matcher(parts[2]).matches()) {
      return null;
    }
    int line = Integer.parseInt(parts[2]);
    String lock = parts.length > 4 ? parts[4] : "";
    boolean isLine = LINE.matcher(lock).matches();
    boolean isOfMethod = lock.equals(".");
    return new JavaSite(
        parts[0],
        parts[1],
        line,
        line == 0 ? "" : parts[3],
        isLine || isOfMethod ? "" : lock,
        isLine ? Integer.parseInt(lock) : 0,
        isOfMethod);
  }

  public Frame frame() {
    return new Frame(Language.JAVA, 0, className, 0, 0, method, "", file, line);
  }
}
