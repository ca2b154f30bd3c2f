package org.initwatch.runtime.linux;

import com.google.auto.service.AutoService;
import java.util.List;
import java.util.Map;
import org.initwatch.event.Resource;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.RuntimeProbe;
import org.jspecify.annotations.Nullable;

/** What a thread can wait for outside its process. None of it is ever a deadlock. */
@AutoService(KnownRuntime.class)
public final class LinuxRuntime implements KnownRuntime {
  static final Resource CHILD = Resource.of("CHILD", Resource.Kind.CHILD);
  static final Resource PIPE_INPUT = Resource.of("PIPE_INPUT", Resource.Kind.INPUT);
  static final Resource PIPE_ROOM = Resource.of("PIPE_ROOM", Resource.Kind.ROOM);
  static final Resource SOCKET_INPUT = Resource.of("SOCKET_INPUT", Resource.Kind.INPUT);
  static final Resource SOCKET_ROOM = Resource.of("SOCKET_ROOM", Resource.Kind.ROOM);
  static final Resource FILE_LOCK = Resource.of("FILE_LOCK", Resource.Kind.FILE_LOCK);
  static final Resource SHARED = Resource.of("SHARED_SEMAPHORE", Resource.Kind.SHARED);
  static final Resource CONNECTION = Resource.of("CONNECTION", Resource.Kind.REQUEST);
  static final Resource TERMINAL = Resource.of("TERMINAL", Resource.Kind.REQUEST);
  static final Resource NETWORK = Resource.of("NETWORK", Resource.Kind.ANSWER);
  static final Resource DEVICE = Resource.of("DEVICE", Resource.Kind.ANSWER);
  static final Resource FILE = Resource.of("FILE", Resource.Kind.ANSWER);

  /** Of an unknown type. Most threads that sleep on one are idle readers. */
  static final Resource DESCRIPTOR = Resource.of("DESCRIPTOR", Resource.Kind.INPUT);

  /** Without a label, and with one. */
  private static final Map<Resource, List<String>> WORDS =
      Map.ofEntries(
          Map.entry(CHILD, List.of("a child process to end", "child process %s to end")),
          Map.entry(PIPE_INPUT, List.of("data from a pipe", "data from the pipe %s")),
          Map.entry(PIPE_ROOM, List.of("room in a full pipe", "room in the full pipe %s")),
          Map.entry(
              SOCKET_INPUT, List.of("data from a local socket", "data from the local socket %s")),
          Map.entry(
              SOCKET_ROOM,
              List.of("room in a full local socket", "room in the full local socket %s")),
          Map.entry(FILE_LOCK, List.of("a file's lock", "the lock on %s")),
          Map.entry(
              SHARED,
              List.of(
                  "a semaphore or lock that processes share",
                  "the shared semaphore or lock in %s")),
          Map.entry(CONNECTION, List.of("a client", "a client on %s")),
          Map.entry(TERMINAL, List.of("the terminal", "the terminal %s")),
          Map.entry(NETWORK, List.of("another host", "the host at %s")),
          Map.entry(DEVICE, List.of("a device", "the device %s")),
          Map.entry(FILE, List.of("a file", "the file %s")),
          Map.entry(DESCRIPTOR, List.of("one of its descriptors", "descriptor %s")));

  @Override
  public Layer layer() {
    return Layer.OUTSIDE;
  }

  @Override
  public RuntimeProbe newProbe() {
    return (process, threads) ->
        process.isForReport() ? new OutsideWaits(process).describe(threads) : threads;
  }

  @Override
  public @Nullable String describe(Resource resource, String label) {
    List<String> words = WORDS.get(resource);
    return words == null
        ? null
        : label.isEmpty() ? words.get(0) : words.get(1).replace("%s", label);
  }
}
