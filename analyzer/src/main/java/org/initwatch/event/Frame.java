package org.initwatch.event;

/**
 * One stack frame. Unknown texts are empty.
 *
 * @param stack the frame's stack pointer
 * @param module the object's path; for a Java frame, the class name; for a Python frame, the
 *     package, or the name of the user's own file
 * @param offset of the program counter in the object
 * @param functionOffset where the function starts, known even when its name is not
 * @param function its name in the object's own tables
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
    int line,
    FromDebugFile debug) {
  /** The function name of the frame that the kernel puts below a signal handler. */
  public static final String SIGNAL_FRAME = "<signal handler called>";

  /** Begins the callee of a script's frame that imports a module. */
  public static final String IMPORT = "import ";

  /** One that no debug file has added to. */
  public Frame(
      Language language,
      long stack,
      String module,
      long offset,
      long functionOffset,
      String function,
      String callee,
      String file,
      int line) {
    this(
        language,
        stack,
        module,
        offset,
        functionOffset,
        function,
        callee,
        file,
        line,
        FromDebugFile.NOTHING);
  }

  /** The same under the name that a debug file has for it. For people only. */
  public Frame shown() {
    return debug.name().isEmpty()
        ? this
        : new Frame(
            language,
            stack,
            module,
            offset,
            functionOffset,
            debug.name(),
            callee,
            file,
            line,
            debug);
  }

  /** Its line, or zero if that is known only where a debug file is installed. */
  public int ownLine() {
    return debug.gaveLine() ? 0 : line;
  }

  public boolean isScript() {
    return language == Language.PYTHON;
  }

  public boolean isNative() {
    return language == Language.NATIVE;
  }

  /** Whether it is a Java class's initialiser. */
  public boolean isInitialiser() {
    return language == Language.JAVA && function.equals("<clinit>");
  }

  public boolean isSignalFrame() {
    return function.equals(SIGNAL_FRAME);
  }

  public Frame calling(String other) {
    return new Frame(
        language, stack, module, offset, functionOffset, function, other, file, line, debug);
  }

  public Frame atLine(int other) {
    return new Frame(
        language, stack, module, offset, functionOffset, function, callee, file, other, debug);
  }

  /** The same code at another stack pointer. */
  public Frame at(long otherStack) {
    return new Frame(
        language, otherStack, module, offset, functionOffset, function, callee, file, line, debug);
  }
}
