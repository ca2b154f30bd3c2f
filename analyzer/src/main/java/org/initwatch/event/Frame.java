package org.initwatch.event;

/**
 * One stack frame. Unknown texts are empty.
 *
 * @param stack the frame's stack pointer
 * @param module the object's path; for a Java frame, the class name
 * @param offset of the program counter in the object
 * @param functionOffset where the function starts, known even when its name is not
 * @param callee the imported function that this frame is calling, read from the call instruction
 */
public record Frame(
    boolean java,
    long stack,
    String module,
    long offset,
    long functionOffset,
    String function,
    String callee,
    String file,
    int line) {

  /** The same code at another stack pointer. */
  public Frame at(long otherStack) {
    return new Frame(
        java, otherStack, module, offset, functionOffset, function, callee, file, line);
  }
}
