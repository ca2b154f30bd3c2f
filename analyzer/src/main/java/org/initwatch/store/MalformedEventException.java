package org.initwatch.store;

/** A stored event does not fit its kind. */
public final class MalformedEventException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public MalformedEventException(String message) {
    super(message, null, false, false);
  }
}
