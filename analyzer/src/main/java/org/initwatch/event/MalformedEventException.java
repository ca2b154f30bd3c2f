package org.initwatch.event;

/** A stored event does not fit its kind. */
public final class MalformedEventException extends Exception {
  private static final long serialVersionUID = 1;

  MalformedEventException(String message) {
    super(message);
  }
}
