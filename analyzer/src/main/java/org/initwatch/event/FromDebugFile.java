package org.initwatch.event;

/**
 * What only a debug file tells of a place in a stripped object. Reports show it. Rules and
 * fingerprints leave it out, so that they come to the same on a machine without that file.
 *
 * @param name of the function or variable; empty if the object has its own, or none is known
 * @param gaveLine whether the place's source file and line are from there
 */
public record FromDebugFile(String name, boolean gaveLine) {
  public static final FromDebugFile NOTHING = new FromDebugFile("", false);
}
