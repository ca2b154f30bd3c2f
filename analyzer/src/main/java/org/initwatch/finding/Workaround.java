package org.initwatch.finding;

/** A way round a fault that needs no change to a library. */
public record Workaround(Kind kind, String name, String value) {
  /** What is to be done. */
  public enum Kind {
    /** Set the environment variable. */
    SET,
    UNSET,
    /** Call the function with the value, before a second thread starts. */
    CALL_FIRST
  }

  public static Workaround set(String variable, String value) {
    return new Workaround(Kind.SET, variable, value);
  }

  public static Workaround unset(String variable) {
    return new Workaround(Kind.UNSET, variable, "");
  }
}
