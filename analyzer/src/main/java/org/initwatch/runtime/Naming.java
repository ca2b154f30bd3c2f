package org.initwatch.runtime;

import java.util.regex.Pattern;

/** Helps a runtime to recognise its libraries and to word its resources. */
public final class Naming {
  private Naming() {}

  /** Matches the file names, with any version, of libraries whose stems match an expression. */
  public static Pattern libraries(String stems) {
    return Pattern.compile("(" + stems + ")(-[-\\w.]+)?\\.so[.\\d]*");
  }

  /** "mutex stats_lock" for a resource that has a label, and otherwise "a mutex". */
  public static String resource(String article, String noun, String label) {
    return label.isEmpty() ? article + " " + noun : noun + " " + label;
  }
}
