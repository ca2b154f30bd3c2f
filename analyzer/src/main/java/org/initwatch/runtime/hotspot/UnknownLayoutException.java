package org.initwatch.runtime.hotspot;

/** The JVM does not describe something that the reader needs. */
final class UnknownLayoutException extends RuntimeException {
  private static final long serialVersionUID = 1;

  UnknownLayoutException(String missing) {
    super("it does not describe " + missing);
  }
}
