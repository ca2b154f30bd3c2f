package org.initwatch.event;

/** The language of a frame, or of the code that takes a resource. */
public enum Language {
  NATIVE,
  JAVA,
  PYTHON
}
