package org.initwatch.process;

/** Memory is not mapped, or no longer. Nothing may be concluded from the read that met it. */
public final class UnreadableMemoryException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UnreadableMemoryException(long address) {
    super("nothing can be read at 0x" + Long.toHexString(address), null, false, false);
  }
}
