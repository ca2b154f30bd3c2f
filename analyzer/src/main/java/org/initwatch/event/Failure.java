package org.initwatch.event;

import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/**
 * Something initwatch itself cannot do. The message says what happened, to what, and what to do.
 */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Failure(String message) {
    super(message);
  }

  public Failure(String message, Throwable cause) {
    super(message + ": " + reason(cause), cause);
  }

  /** The cause in a few words, without class names where there are better ones. */
  public static String reason(Throwable cause) {
    if (cause instanceof NoSuchFileException) {
      return "no such file or folder";
    }
    if (cause instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (cause instanceof FileAlreadyExistsException) {
      return "a file is in the way";
    }
    if (cause instanceof java.nio.file.FileSystemException e && e.getReason() != null) {
      return e.getReason();
    }
    if (cause.getCause() != null) {
      return reason(cause.getCause());
    }
    return cause.getMessage() == null ? cause.getClass().getSimpleName() : cause.getMessage();
  }
}
