package org.initwatch.process;

import java.util.List;
import java.util.OptionalLong;

/** What a process is connected to, for the length of one look. What cannot be read is empty. */
public interface Surroundings {
  /** For a process of which nothing but memory and threads is known. */
  Surroundings NONE = new Surroundings() {};

  /** What a descriptor refers to. */
  enum Type {
    /** There is no table of descriptors to ask, as in a core. */
    UNKNOWN,
    OTHER,
    PIPE,
    LOCAL_SOCKET,
    NETWORK,
    LISTENER,
    TERMINAL,
    DEVICE,
    FILE
  }

  /** The id is an inode, and the name a path or an address, if it has one. */
  record Descriptor(Type type, long id, String name) {}

  /** A descriptor that a thread waits to read or to write. */
  record Interest(int descriptor, boolean isOutput) {}

  /** A process, by its own id. The signal is the one that killed it, or zero. */
  record Party(int pid, String program, int signal) {}

  default Descriptor descriptor(int number) {
    return new Descriptor(Type.UNKNOWN, 0, "");
  }

  /** Those in an epoll descriptor's set. Where no set is known, the descriptor stands for it. */
  default List<Interest> watchedBy(int descriptor) {
    return List.of(new Interest(descriptor, false));
  }

  /** Who could read what is written to a pipe or socket, or write what is read. */
  default List<Party> otherEnds(Interest interest) {
    return List.of();
  }

  /** Who has a lock on a descriptor's file, by another descriptor. */
  default List<Party> lockHolders(int descriptor) {
    return List.of();
  }

  /** The process's relatives that map the same shared memory. */
  default List<Party> sharersOf(Mappings.Mapping mapping) {
    return List.of();
  }

  default List<Party> children() {
    return List.of();
  }

  /** A soft limit such as {@code RLIMIT_AS}, if it is set. */
  default OptionalLong limit(String name) {
    return OptionalLong.empty();
  }

  default String workingFolder() {
    return "";
  }

  /** What its open TCP connections have sent and received. */
  default long networkBytes() {
    return 0;
  }

  default GpuLoad gpuLoad() {
    return GpuLoad.NONE;
  }
}
