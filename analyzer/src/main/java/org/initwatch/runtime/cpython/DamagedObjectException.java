package org.initwatch.runtime.cpython;

import java.util.Optional;
import java.util.function.Supplier;
import org.initwatch.process.UnreadableMemoryException;
import org.jspecify.annotations.Nullable;

/** What was read is not what Python would keep there: it changed meanwhile, or is corrupt. */
final class DamagedObjectException extends RuntimeException {
  private static final long serialVersionUID = 1;

  DamagedObjectException() {
    super(null, null, false, false);
  }

  /** What a reading gives, or empty if it meets damage or memory that cannot be read. */
  static <T> Optional<T> unlessDamaged(Supplier<@Nullable T> reading) {
    try {
      return Optional.ofNullable(reading.get());
    } catch (DamagedObjectException | UnreadableMemoryException e) {
      return Optional.empty();
    }
  }
}
