package org.initwatch.model;

import org.jspecify.annotations.Nullable;

/** An address, as an offset in the object that was there at the time; absolute when none was. */
public record Place(@Nullable Library library, long offset) {
  public static final Place NOWHERE = new Place(null, 0);

  public long address() {
    return library == null ? offset : library.loaded().base() + offset;
  }

  /** For a return address, a place inside the call before it. */
  public Place call() {
    return new Place(library, offset - 1);
  }

  /** The object's file name, or empty. */
  public String libraryName() {
    return library == null ? "" : library.name();
  }
}
