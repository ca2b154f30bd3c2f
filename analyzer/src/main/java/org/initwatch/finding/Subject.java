package org.initwatch.finding;

import org.initwatch.model.Operation;

/** Who acts in a {@link Step}. */
public sealed interface Subject {
  /** A library or a class; or a thread of which no frame is known. */
  record Code(String name) implements Subject {}

  /** A load, a constructor or the like. */
  record InProgress(Operation operation) implements Subject {}

  record Destructor(String library) implements Subject {}

  /** Code that took a lock and has returned, and whose library is not known. */
  record Earlier() implements Subject {}

  /** Constructors that ran too, and have no step each. */
  record MoreConstructors(int count) implements Subject {}

  /** A constructor that another run might have. */
  record AnyConstructor() implements Subject {}
}
