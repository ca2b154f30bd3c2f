package org.initwatch.runtime;

/** Whose a script's file is. */
public enum SourceRole {
  /** The user's own. */
  OWN,
  /** An installed package's. */
  PACKAGE,
  /** The standard library's or a test runner's, which only act for their callers. */
  SUPPORT,
  /** Machinery that the language itself leaves out of its tracebacks. */
  HIDDEN
}
