package org.initwatch.runtime.cpython;

import java.util.List;

/** Reads from frames what a report shows of them. */
final class Calls {
  private Calls() {}

  /** One for each frame. */
  static List<SourceStack.Call> of(List<PyFrame> frames) {
    return frames.stream()
        .map(
            frame ->
                new SourceStack.Call(
                    frame.code().file(),
                    frame.code().name(),
                    frame.line(),
                    frame.entry(),
                    frame.code().is(PythonWaits.IMPORTLIB, "_find_and_load")
                        ? frame.objects().text(frame.variable("name"))
                        : ""))
        .toList();
  }

  /** The test that pytest or unittest is running on a thread, or empty. */
  static String testOf(Interpreters python, PyThread thread) {
    PyObjects objects = python.objects();
    String test = "";
    for (PyFrame frame : thread.knownFrames()) {
      if (frame.code().is("_pytest/runner.py", "pytest_runtest_protocol")) {
        return objects.text(python.dicts().attribute(frame.variable("item"), "_nodeid"));
      } else if (frame.code().is("unittest/case.py", "run")) {
        long self = frame.variable("self");
        test =
            objects.typeOf(self).name()
                + "."
                + objects.text(python.dicts().attribute(self, "_testMethodName"));
      }
    }
    return test;
  }
}
