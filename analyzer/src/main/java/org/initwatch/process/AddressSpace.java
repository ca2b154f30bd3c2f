package org.initwatch.process;

import org.initwatch.binary.LoadedObject;
import org.jspecify.annotations.Nullable;

/** A process's memory and objects, alive or as recorded. */
public interface AddressSpace {
  Architecture architecture();

  Memory memory();

  @Nullable LoadedObject objectAt(long address);

  boolean isCode(long address);
}
