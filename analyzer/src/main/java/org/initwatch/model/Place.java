package org.initwatch.model;

import org.jspecify.annotations.Nullable;

/**
 * An address, as an offset in the object that was there at the time; absolute when none was. For
 * Java code it is the number that the agent gave the site.
 */
public record Place(@Nullable Library library, long offset, @Nullable JavaSite java) {
  public static final Place NOWHERE = new Place(null, 0);

  public Place(@Nullable Library library, long offset) {
    this(library, offset, null);
  }

  public long address() {
    return library == null ? offset : library.loaded().base() + offset;
  }

  /** For a return address, a place inside the call before it. */
  public Place call() {
    return new Place(library, offset - 1, java);
  }

  /** The object's file name, the Java class, or empty. */
  public String libraryName() {
    return library != null ? library.name() : java != null ? java.className() : "";
  }
}
