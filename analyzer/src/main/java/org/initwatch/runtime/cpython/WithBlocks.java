package org.initwatch.runtime.cpython;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the {@code with} statements that a frame is inside. Each keeps its bound {@code __exit__}
 * on the stack of values, just below the depth to which an exception would cut that stack.
 */
final class WithBlocks {
  private static final int NESTING_LIMIT = 200;

  // Before 3.11.
  private static final int BLOCK_LIMIT = 20;
  private static final int BLOCK_BYTES = 12;
  private static final int SETUP_WITH = 143;
  private static final int EXTENDED_ARG = 144;

  /** The object whose {@code __exit__} is due, and the line of the statement. */
  record Block(long manager, int line) {}

  private record Handler(int start, int end, int target, int depth) {}

  private WithBlocks() {}

  /** Innermost first. */
  static List<Block> of(PyFrame frame) {
    boolean hasTable = frame.objects().layout().has(Field.CODE_HANDLERS);
    Map<Integer, Block> byDepth = new LinkedHashMap<>();
    for (Handler handler : hasTable ? withsAround(frame) : openBlocks(frame)) {
      long manager = managerBelow(frame, handler.depth);
      if (manager != 0) {
        int place = hasTable ? handler.target : setUpOf(frame, handler.target);
        byDepth.putIfAbsent(handler.depth, new Block(manager, frame.code().lineAt(place)));
      }
    }
    return List.copyOf(byDepth.values());
  }

  // From 3.14 the method and its object have a slot each.
  private static long managerBelow(PyFrame frame, int depth) {
    PyObjects objects = frame.objects();
    if (depth < 1 || depth > frame.valueSlots()) {
      return 0;
    }
    if (objects.layout().minor() >= 14 && depth >= 2) {
      return objects.nameOfFunction(frame.value(depth - 2)).equals("__exit__")
          ? frame.value(depth - 1)
          : 0;
    }
    PyObjects.Bound exit = objects.bound(frame.value(depth - 1));
    return exit != null && exit.name().equals("__exit__") ? exit.self() : 0;
  }

  // A handler's own code lies in the range of the next one. Only that of a with statement runs with
  // two more values on the stack; below any other's depth there may be stale ones.
  private static List<Handler> withsAround(PyFrame frame) {
    List<Handler> all = parse(frame.objects().bytes(frame.code().field(Field.CODE_HANDLERS)));
    List<Handler> withs = new ArrayList<>();
    Handler handler = covering(all, frame.offset());
    for (int i = 0; handler != null && i < NESTING_LIMIT; i++) {
      Handler next = covering(all, handler.target);
      if (next != null && next.depth == handler.depth + 2) {
        withs.add(handler);
      }
      handler = next;
    }
    return withs;
  }

  private static @Nullable Handler covering(List<Handler> all, int offset) {
    return all.stream()
        .filter(handler -> handler.start <= offset && offset < handler.end)
        .findFirst()
        .orElse(null);
  }

  private static List<Handler> parse(ByteBuffer table) {
    List<Handler> handlers = new ArrayList<>();
    while (table.hasRemaining()) {
      int start = 2 * number(table);
      int end = start + 2 * number(table);
      int target = 2 * number(table);
      handlers.add(new Handler(start, end, target, number(table) >> 1));
    }
    return handlers;
  }

  private static int number(ByteBuffer table) {
    int number = 0;
    for (boolean more = true; more && table.hasRemaining(); ) {
      int next = table.get();
      number = number << 6 | (next & 0x3f);
      more = (next & 0x40) != 0;
    }
    return number;
  }

  private static List<Handler> openBlocks(PyFrame frame) {
    PyObjects objects = frame.objects();
    int count =
        PyObjects.count(objects.integer(frame.address(), Field.FRAME_BLOCK_COUNT), BLOCK_LIMIT);
    ByteBuffer blocks =
        objects
            .memory()
            .bytes(frame.address() + objects.layout().of(Field.FRAME_BLOCKS), count * BLOCK_BYTES);
    List<Handler> open = new ArrayList<>();
    for (int at = (count - 1) * BLOCK_BYTES; at >= 0; at -= BLOCK_BYTES) {
      int target = blocks.getInt(at + 4) * unitOf(frame);
      if (setUpOf(frame, target) >= 0) {
        open.add(new Handler(0, 0, target, blocks.getInt(at + 8)));
      }
    }
    return open;
  }

  /** The instruction of the {@code with} that has this handler, or -1. */
  private static int setUpOf(PyFrame frame, int target) {
    ByteBuffer code = frame.objects().bytes(frame.code().field(Field.CODE_BYTECODE));
    int argument = 0;
    for (int at = 0; at + 1 < Math.min(target, code.limit()); at += 2) {
      int operation = code.get(at) & 0xff;
      argument = argument << 8 | (code.get(at + 1) & 0xff);
      if (operation == SETUP_WITH && at + 2 + argument * unitOf(frame) == target) {
        return at;
      }
      argument = operation == EXTENDED_ARG ? argument : 0;
    }
    return -1;
  }

  private static int unitOf(PyFrame frame) {
    return frame.objects().layout().minor() == 9 ? 1 : 2;
  }
}
