package org.initwatch.runtime.cpython;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Language;
import org.initwatch.model.Names;
import org.initwatch.runtime.SourceRole;

/** Puts Python's frames in the place of the interpreter's own. All is innermost first. */
final class SourceStack {
  private static final String EVALUATE = "_PyEval_EvalFrameDefault";
  private static final String MODULE_BODY = "<module>";
  private static final Pattern DECORATOR = Pattern.compile("_*(wrapp|decorat|inner).*");

  /**
   * A Python call.
   *
   * @param entry as in {@link Event.CrashedCall}
   * @param imports the module that this frame of importlib's is finding, or empty
   */
  record Call(String file, String function, int line, long entry, String imports) {}

  private final List<Frame> nativeFrames;
  private final List<Call> calls;
  private final List<Frame> merged = new ArrayList<>();
  private int next;
  private boolean leftThroughForeignCall;

  private SourceStack(List<Frame> nativeFrames, List<Call> calls) {
    this.nativeFrames = nativeFrames;
    this.calls = calls;
  }

  /** {@code host} is the path of the object that has the interpreter in it. */
  static List<Frame> of(List<Frame> nativeFrames, List<Call> calls, String host) {
    return new SourceStack(nativeFrames, calls).merge(host);
  }

  private List<Frame> merge(String host) {
    // Where Python is linked into a program, only names tell whose a frame is, and Python's static
    // functions look like the program's. Those called last, and those that call Python, are kept.
    int firstOfProgram = firstFrameOfEmbedder();
    boolean hasPassedPython = false;
    for (int i = 0; i < nativeFrames.size(); i++) {
      Frame frame = nativeFrames.get(i);
      boolean isOfHost = frame.isNative() && frame.module().equals(host);
      int before = next;
      while (isOfHost && next < calls.size() && hosts(i, entryOfNextGroup())) {
        boolean hasOwnFrame = entryOfNextGroup() == Event.CrashedCall.SOMEWHERE;
        addGroup(frame.stack(), endOf(i));
        if (hasOwnFrame) {
          break;
        }
      }
      hasPassedPython =
          isOfHost && (hasPassedPython || next > before || isPythons(frame.function()));
      if (frame.isNative() && PythonFiles.isInterpreter(frame.module())) {
        leftThroughForeignCall |= Names.fileName(frame.module()).matches("_(ctypes|cffi).*");
      } else if (!hasPassedPython
          || (i >= firstOfProgram && next == calls.size() && next == before)) {
        merged.add(frame);
        leftThroughForeignCall = false;
      }
    }
    // The native stack is missing, or was cut short.
    while (next < calls.size()) {
      long last = merged.isEmpty() ? 0 : merged.get(merged.size() - 1).stack();
      addGroup(Math.max(last + 1, entryOfNextGroup()), Long.MAX_VALUE);
    }
    return merged;
  }

  private int firstFrameOfEmbedder() {
    int first = nativeFrames.size();
    while (first > 0 && !isPythons(nativeFrames.get(first - 1).function())) {
      first--;
    }
    return first;
  }

  private static boolean isPythons(String function) {
    return function.startsWith("Py") || function.startsWith("_Py");
  }

  private long entryOfNextGroup() {
    return calls.stream()
        .skip(next)
        .mapToLong(Call::entry)
        .filter(entry -> entry != 0)
        .findFirst()
        .orElse(0);
  }

  private boolean hosts(int index, long entry) {
    return entry == Event.CrashedCall.SOMEWHERE
        ? evaluates(index)
        : entry != 0 && index + 1 < nativeFrames.size() && entry < endOf(index);
  }

  // The cold half of the function has no name in a stripped file, but has the same frame.
  private boolean evaluates(int index) {
    String function = nativeFrames.get(index).function();
    return function.startsWith(EVALUATE)
        || (function.isEmpty()
            && IntStream.range(0, nativeFrames.size())
                .anyMatch(
                    other ->
                        nativeFrames.get(other).function().equals(EVALUATE)
                            && sizeOf(other) == sizeOf(index)
                            && isCalledLike(index, other)));
  }

  private boolean isCalledLike(int index, int other) {
    return Math.max(index, other) + 1 < nativeFrames.size()
        && nativeFrames.get(index + 1).functionOffset()
            == nativeFrames.get(other + 1).functionOffset();
  }

  private long sizeOf(int index) {
    return endOf(index) - nativeFrames.get(index).stack();
  }

  private long endOf(int index) {
    return index + 1 < nativeFrames.size() ? nativeFrames.get(index + 1).stack() : Long.MAX_VALUE;
  }

  /** Adds the calls that one C frame runs, with places inside that frame. */
  private void addGroup(long start, long end) {
    long place = start;
    do {
      Call call = calls.get(next);
      merged.add(
          new Frame(
              Language.PYTHON,
              Math.min(place++, end - 1),
              PythonFiles.of(call.file).module(),
              0,
              0,
              call.function,
              calleeOfNext(),
              call.file,
              call.line));
      leftThroughForeignCall = false;
    } while (calls.get(next++).entry == 0 && next < calls.size());
  }

  private String calleeOfNext() {
    Frame inner = merged.isEmpty() ? null : merged.get(merged.size() - 1);
    if (inner == null || inner.language() != Language.PYTHON) {
      return leftThroughForeignCall ? foreignFunction() : "";
    }
    PythonFiles.Source source = PythonFiles.of(inner.file());
    if (source.role() == SourceRole.HIDDEN) {
      return importedModule();
    }
    return source.module().equals(PythonFiles.of(calls.get(next).file).module())
            || source.role() == SourceRole.OWN
        ? inner.function()
        : source.module() + "." + undecorated(inner);
  }

  private String undecorated(Frame called) {
    for (int i = merged.size() - 1; i >= 0 && merged.get(i).module().equals(called.module()); i--) {
      if (!DECORATOR.matcher(merged.get(i).function()).matches()) {
        return merged.get(i).function();
      }
    }
    return called.function();
  }

  private String foreignFunction() {
    for (int i = merged.size() - 1; i >= 0; i--) {
      if (!Names.fileName(merged.get(i).module()).startsWith("libffi")) {
        return merged.get(i).function();
      }
    }
    return "";
  }

  private String importedModule() {
    int inner = next - 1;
    for (; inner >= 0 && isHidden(calls.get(inner)); inner--) {
      if (!calls.get(inner).imports.isEmpty()) {
        return Frame.IMPORT + calls.get(inner).imports;
      }
    }
    return inner >= 0 && calls.get(inner).function.equals(MODULE_BODY)
        ? Frame.IMPORT + PythonFiles.of(calls.get(inner).file).importName()
        : "";
  }

  private static boolean isHidden(Call call) {
    return PythonFiles.of(call.file).role() == SourceRole.HIDDEN;
  }
}
