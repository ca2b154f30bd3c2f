package org.initwatch.runtime;

/** What a call of a function means to a stack's story. */
public enum FunctionRole {
  NONE,
  /** It is, or is called by, the outermost frame of the first thread. */
  PROGRAM_START,
  EXIT,
  OPEN_LIBRARY,
  CLOSE_LIBRARY,
  /** It calls back for each library, under the loader's list lock. */
  WALK_LIBRARIES,
  /** It asks the loader about a symbol or an address. */
  ASK_LOADER,
  ALLOCATE,
  RAW_SYSTEM_CALL,
  /** A library's header code that is compiled into its user. */
  GLUE,
  /** A tool's entry point, which a runtime reaches through a function of its own with that name. */
  FORWARDED_ENTRY;

  public boolean usesLoader() {
    return this == OPEN_LIBRARY
        || this == CLOSE_LIBRARY
        || this == WALK_LIBRARIES
        || this == ASK_LOADER;
  }
}
