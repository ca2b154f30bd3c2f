package org.initwatch.model;

import org.jspecify.annotations.Nullable;

/** A place in Java code. Parts that are not known are empty, or zero. */
public record JavaSite(String className, String method, int line, String file) {

  /** Reads the agent's {@code class;method;line;file}; null for any other text. */
  static @Nullable JavaSite parse(String label) {
    String[] parts = label.split(";", 4);
    if (parts.length < 4 || !parts[2].matches("\\d{1,9}")) {
      return null;
    }
    int line = Integer.parseInt(parts[2]);
    return new JavaSite(parts[0], parts[1], line, line == 0 ? "" : parts[3]);
  }
}
