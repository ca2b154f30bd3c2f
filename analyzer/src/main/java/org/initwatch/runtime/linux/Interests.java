package org.initwatch.runtime.linux;

import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.initwatch.process.Memory;
import org.initwatch.process.Surroundings;

/** Reads from a sleeping call which descriptors it waits for. */
final class Interests {
  private static final int LIMIT = 1024;
  private static final int POLLFD_BYTES = 8;
  private static final int POLLOUT = 4;

  private Interests() {}

  static List<Surroundings.Interest> of(
      String name, List<Long> arguments, Memory memory, Surroundings around) {
    int first = arguments.get(0).intValue();
    return switch (name) {
      case "read",
          "readv",
          "pread",
          "recvfrom",
          "recvmsg",
          "accept",
          "accept4",
          "ioctl",
          "fsync",
          "fdatasync" ->
          List.of(new Surroundings.Interest(first, false));
      case "write", "writev", "pwrite", "sendto", "sendmsg", "sendfile", "connect" ->
          List.of(new Surroundings.Interest(first, true));
      case "epoll_wait", "epoll_pwait", "epoll_pwait2" ->
          around.watchedBy(first).stream().limit(LIMIT).toList();
      case "poll", "ppoll" ->
          polled(memory.upTo(arguments.get(0), POLLFD_BYTES * atMost(arguments.get(1))));
      case "select", "pselect" ->
          Stream.concat(
                  selected(memory, arguments.get(1), atMost(first), false),
                  selected(memory, arguments.get(2), atMost(first), true))
              .toList();
      default -> List.of();
    };
  }

  static boolean isOfSeveral(String name) {
    return name.contains("poll") || name.contains("select");
  }

  private static int atMost(long count) {
    return (int) Math.max(0, Math.min(LIMIT, count));
  }

  private static List<Surroundings.Interest> polled(ByteBuffer entries) {
    return IntStream.range(0, entries.limit() / POLLFD_BYTES)
        .map(i -> i * POLLFD_BYTES)
        .mapToObj(
            at ->
                new Surroundings.Interest(
                    entries.getInt(at), (entries.getShort(at + Integer.BYTES) & POLLOUT) != 0))
        .toList();
  }

  private static Stream<Surroundings.Interest> selected(
      Memory memory, long set, int count, boolean isOutput) {
    return BitSet.valueOf(memory.upTo(set, set == 0 ? 0 : (count + 7) / 8)).stream()
        .mapToObj(descriptor -> new Surroundings.Interest(descriptor, isOutput));
  }
}
