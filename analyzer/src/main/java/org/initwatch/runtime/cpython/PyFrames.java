package org.initwatch.runtime.cpython;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.initwatch.event.Event;
import org.initwatch.process.UnreadableMemoryException;

/** Walks chains of frames. */
final class PyFrames {
  private static final int FRAME_LIMIT = 2048;
  private static final int OWNED_BY_C = 3;
  private static final int OFFSET_LIMIT = 1 << 26;

  private final PyObjects objects;
  private final PythonLayout layout;
  private final Map<Long, PyCode> codes = new HashMap<>();

  PyFrames(PyObjects objects) {
    this.objects = objects;
    this.layout = objects.layout();
  }

  PyCode code(long address) {
    return codes.computeIfAbsent(address, unused -> new PyCode(objects, address));
  }

  /** Those of a thread state, innermost first. */
  List<PyFrame> ofThread(long state) {
    long top = objects.word(state, Field.THREAD_FRAME);
    return layout.has(Field.CFRAME_FRAME)
        ? walk(objects.word(top, Field.CFRAME_FRAME), top, false)
        : walk(top, 0, false);
  }

  /**
   * Those of a thread that a fork left behind. From 3.12 the chain passes through the thread's C
   * stack, which a new thread may have taken, so it may end early.
   */
  List<PyFrame> ofLostThread(long top) {
    return walk(top, 0, true);
  }

  /** The frame of a generator that has yielded. */
  PyFrame ofGenerator(long generator) {
    return frame(
        layout.minor() <= 10
            ? objects.word(generator, Field.GENERATOR_FRAME)
            : generator + layout.of(Field.GENERATOR_FRAME),
        0);
  }

  private List<PyFrame> walk(long top, long firstCFrame, boolean mayBeCut) {
    List<PyFrame> frames = new ArrayList<>();
    Set<Long> seen = new HashSet<>();
    long cFrame = firstCFrame;
    try {
      for (long at = top; at != 0 && seen.size() < FRAME_LIMIT; at = previous(at)) {
        if (!seen.add(at)) {
          throw new DamagedObjectException();
        }
        if (!isOwnedByC(at)) {
          long entry = entryOf(at, cFrame);
          if (entry != 0 && layout.has(Field.FRAME_IS_ENTRY)) {
            cFrame = objects.word(cFrame, Field.CFRAME_PREVIOUS);
          }
          frames.add(frame(at, entry));
        }
      }
    } catch (DamagedObjectException | UnreadableMemoryException e) {
      if (!mayBeCut) {
        throw e;
      }
    }
    return frames;
  }

  private long entryOf(long frame, long cFrame) {
    if (layout.minor() <= 10) {
      return Event.CrashedCall.SOMEWHERE;
    } else if (layout.has(Field.FRAME_IS_ENTRY)) {
      return objects.byteAt(frame + layout.of(Field.FRAME_IS_ENTRY)) == 0 ? 0 : cFrame;
    }
    return isOwnedByC(previous(frame)) ? previous(frame) : 0;
  }

  private long previous(long frame) {
    return objects.word(frame, Field.FRAME_PREVIOUS);
  }

  private boolean isOwnedByC(long frame) {
    return layout.minor() >= 12
        && objects.byteAt(frame + layout.of(Field.FRAME_OWNER)) >= OWNED_BY_C;
  }

  private PyFrame frame(long address, long entry) {
    PyCode code = code(objects.slot(address + layout.of(Field.FRAME_CODE)));
    // A frame that has not begun is one instruction before its first.
    int offset = PyObjects.count(offsetIn(address, code) + 2, OFFSET_LIMIT) - 2;
    return new PyFrame(objects, address, code, Math.max(0, offset), entry);
  }

  private long offsetIn(long frame, PyCode code) {
    if (layout.minor() <= 10) {
      return objects.integer(frame, Field.FRAME_INSTRUCTION) * (layout.minor() == 9 ? 1L : 2L);
    }
    // Without the GIL, each thread runs a copy of the bytecode.
    long start =
        layout.has(Field.FRAME_COPY)
            ? objects
                .memory()
                .word(
                    code.field(Field.CODE_COPIES)
                        + Long.BYTES * (1L + objects.integer(frame, Field.FRAME_COPY)))
            : code.address() + layout.of(Field.CODE_BYTECODE);
    return objects.word(frame, Field.FRAME_INSTRUCTION) - start;
  }
}
