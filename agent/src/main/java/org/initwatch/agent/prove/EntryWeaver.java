package org.initwatch.agent.prove;

/** Puts a stop at the start of a method. */
public interface EntryWeaver {
  byte[] weave(byte[] original, String className, String method, int stop);
}
