package org.initwatch.probe;

import org.jspecify.annotations.Nullable;

/** A process's memory and objects, alive or as recorded. */
public interface AddressSpace {
  Memory memory();

  @Nullable LoadedObject objectAt(long address);

  boolean isCode(long address);
}
