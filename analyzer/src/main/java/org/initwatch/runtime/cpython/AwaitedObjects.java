package org.initwatch.runtime.cpython;

import static org.initwatch.runtime.cpython.DamagedObjectException.unlessDamaged;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.initwatch.event.Frame;
import org.jspecify.annotations.Nullable;

/** Finds the object that a sleeping thread waits on, among those that it has in hand. */
final class AwaitedObjects {
  static final String SIMPLE_QUEUE = "_queue.SimpleQueue";
  private static final String BUFFERED_FILE = "_io.Buffered";
  private static final int FILE_WORDS = 16;
  private static final int NATIVE_WORDS = 512;

  private AwaitedObjects() {}

  /** A lock, a simple queue or a buffered file; zero if it is none of them. */
  static long of(Sleep sleep, @Nullable PyFrame top, List<Frame> nativeFrames) {
    PyObjects objects = sleep.objects();
    long parked = sleep.parkedOn() - objects.layout().of(Field.OBJECT_BODY);
    Stream<Long> values =
        top == null ? Stream.of() : IntStream.range(0, top.valueSlots()).mapToObj(top::value);
    // Slots above the top have stale objects, so each is checked against the wait.
    return Stream.concat(Stream.of(parked), values)
        .map(value -> selfOf(objects, value))
        .filter(object -> isAwaited(sleep, object))
        .findFirst()
        .or(() -> onNativeStack(sleep, nativeFrames))
        .orElse(0L);
  }

  private static long selfOf(PyObjects objects, long value) {
    return unlessDamaged(() -> objects.bound(value)).map(PyObjects.Bound::self).orElse(value);
  }

  private static Optional<Long> onNativeStack(Sleep sleep, List<Frame> frames) {
    ByteBuffer stack =
        sleep.objects().memory().upTo(frames.get(0).stack(), NATIVE_WORDS * Long.BYTES);
    return IntStream.range(0, stack.limit() / Long.BYTES)
        .mapToObj(i -> stack.getLong(i * Long.BYTES))
        .filter(word -> isAwaited(sleep, word))
        .findFirst();
  }

  private static boolean isAwaited(Sleep sleep, long object) {
    PyObjects objects = sleep.objects();
    if (objects.is(object, SIMPLE_QUEUE)) {
      return objects.bodyOf(object) == sleep.parkedOn()
          || sleep.isOnLockAt(objects.bodyWord(object, 0));
    }
    return sleep.isOn(object) || lockIndexIn(sleep, object) >= 0;
  }

  static boolean isFile(PyObjects objects, long object) {
    return objects.typeOf(object).name().startsWith(BUFFERED_FILE);
  }

  /**
   * The handle of the thread that is reading or writing a buffered file, which follows its lock.
   */
  static long userOfFile(Sleep sleep, long file) {
    return sleep.objects().bodyWord(file, lockIndexIn(sleep, file) + 1);
  }

  private static int lockIndexIn(Sleep sleep, long object) {
    return IntStream.range(0, isFile(sleep.objects(), object) ? FILE_WORDS : 0)
        .filter(i -> sleep.isOnLockAt(sleep.objects().bodyWord(object, i)))
        .findFirst()
        .orElse(-1);
  }
}
