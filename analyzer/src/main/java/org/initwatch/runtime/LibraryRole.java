package org.initwatch.runtime;

/** What a library is to the program. All but the program's own only act for their callers. */
public enum LibraryRole {
  PROGRAM,
  SUPPORT,
  LOADER,
  /** It opens libraries and looks up functions when the program first needs them. */
  VIRTUAL_MACHINE
}
