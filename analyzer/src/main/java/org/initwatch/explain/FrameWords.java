package org.initwatch.explain;

import org.initwatch.event.Frame;

/** A frame as one line, for every kind of report. */
public final class FrameWords {
  private FrameWords() {}

  /** A native frame's library and function are given, since each report shortens them its way. */
  public static String of(Frame frame, String library, String function) {
    String code =
        switch (frame.language()) {
          case PYTHON -> frame.function();
          case JAVA -> frame.module() + "." + frame.function();
          case NATIVE ->
              frame.function().isEmpty()
                  ? library + "+0x" + Long.toHexString(frame.offset())
                  : function + " in " + library;
        };
    return code + source(frame.file(), frame.line());
  }

  /** To follow a name; empty if the file is not known. */
  public static String source(String file, int line) {
    return file.isEmpty() ? "" : " (" + StepWords.place(file, line) + ")";
  }
}
