package org.initwatch.event;

/**
 * One stack frame. Unknown texts are empty.
 *
 * @param stack the frame's stack pointer
 * @param module the object's path; for a Java frame, the class name; for a Python frame, the
 *     package, or the name of the user's own file
 * @param offset of the program counter in the object
 * @param functionOffset where the function starts, known even when its name is not
 * @param callee the imported function that this frame is calling, read from the call instruction
 */
public record Frame(
    Language language,
    long stack,
    String module,
    long offset,
    long functionOffset,
    String function,
    String callee,
    String file,
    int line) {
  /** The function name of the frame that the kernel puts below a signal handler. */
  public static final String SIGNAL_FRAME = "<signal handler called>";

  /** Begins the callee of a script's frame that imports a module. */
  public static final String IMPORT = "import ";

  public boolean isScript() {
    return language == Language.PYTHON;
  }

  public boolean isNative() {
    return language == Language.NATIVE;
  }

  public boolean isSignalFrame() {
    return function.equals(SIGNAL_FRAME);
  }

  public Frame calling(String other) {
    return new Frame(language, stack, module, offset, functionOffset, function, other, file, line);
  }

  public Frame atLine(int other) {
    return new Frame(
        language, stack, module, offset, functionOffset, function, callee, file, other);
  }

  /** The same code at another stack pointer. */
  public Frame at(long otherStack) {
    return new Frame(
        language, otherStack, module, offset, functionOffset, function, callee, file, line);
  }
}
