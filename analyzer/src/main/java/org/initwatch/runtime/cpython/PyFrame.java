package org.initwatch.runtime.cpython;

import org.initwatch.event.Event;

/**
 * One call of a Python function.
 *
 * @param offset of the instruction, in bytes
 * @param entry as in {@link Event.CrashedCall}
 */
record PyFrame(PyObjects objects, long address, PyCode code, int offset, long entry) {
  private static final int STACK_LIMIT = 1 << 16;

  int line() {
    return code.lineAt(offset);
  }

  long globals() {
    return objects.word(address, Field.FRAME_GLOBALS);
  }

  /** Zero if it has no such variable, or that has no value. */
  long variable(String name) {
    int index = code.variables().indexOf(name);
    return index < 0 ? 0 : variable(index);
  }

  long variable(int index) {
    return objects.outOfCell(objects.slot(slotAddress(index)));
  }

  /** A slot of the stack of values. One above the top has whatever was last there. */
  long value(int index) {
    return objects.slot(
        objects.layout().has(Field.FRAME_VALUES)
            ? objects.word(address, Field.FRAME_VALUES) + (long) Long.BYTES * index
            : slotAddress(code.variables().size() + index));
  }

  int valueSlots() {
    return PyObjects.count(objects.integer(code.address(), Field.CODE_STACK_SIZE), STACK_LIMIT);
  }

  private long slotAddress(int index) {
    return address + objects.layout().of(Field.FRAME_LOCALS) + (long) Long.BYTES * index;
  }
}
