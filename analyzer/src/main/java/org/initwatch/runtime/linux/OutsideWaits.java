package org.initwatch.runtime.linux;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.initwatch.event.Clue;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.process.Mappings;
import org.initwatch.process.Surroundings;
import org.initwatch.process.Surroundings.Interest;
import org.initwatch.process.Surroundings.Party;
import org.initwatch.process.SystemCall;
import org.initwatch.runtime.ProbedProcess;
import org.jspecify.annotations.Nullable;

/**
 * Says what the threads that sleep in the kernel wait for, and which processes could provide it.
 */
final class OutsideWaits {
  private static final int F_SETLKW = 7;
  private static final int F_OFD_SETLKW = 38;
  private static final int P_PID = 1;

  /** Of the things that one call waits for, the earliest here says most about the thread. */
  private static final List<Resource> TELLING =
      List.of(
          LinuxRuntime.PIPE_ROOM,
          LinuxRuntime.SOCKET_ROOM,
          LinuxRuntime.CONNECTION,
          LinuxRuntime.TERMINAL,
          LinuxRuntime.PIPE_INPUT,
          LinuxRuntime.SOCKET_INPUT,
          LinuxRuntime.NETWORK,
          LinuxRuntime.DEVICE,
          LinuxRuntime.FILE);

  private final ProbedProcess process;
  private final Surroundings around;
  private final List<Party> children;
  private final int ownPid;

  private record Found(Resource resource, long id, String label, List<Party> parties) {}

  OutsideWaits(ProbedProcess process) {
    this.process = process;
    around = process.view().surroundings();
    children = around.children();
    ownPid = process.view().status(process.view().pid()).ownId();
  }

  List<ThreadSample> describe(List<ThreadSample> threads) {
    for (Party child : children) {
      Clue.Kind kind = child.signal() == 0 ? Clue.Kind.CHILD : Clue.Kind.DEAD_CHILD;
      process.noteClue(new Clue(kind, 0, child.pid(), child.signal(), child.program(), ""));
    }
    return threads.stream().map(this::describe).toList();
  }

  private ThreadSample describe(ThreadSample thread) {
    Wait wait = thread.waiting();
    SystemCall call = process.callOf(thread.tid());
    boolean isUnclaimed =
        wait.state() == Wait.State.EXTERNAL
            && (wait.resource() == Resource.NONE || wait.resource() == Resource.FUTEX);
    Found found = call != null && call.number() >= 0 && isUnclaimed ? find(call) : null;
    if (found == null) {
      return thread;
    }
    found.parties.forEach(
        party ->
            process.noteClue(
                Clue.of(Clue.Kind.OTHER_END, thread.tid(), party.pid(), party.program())));
    return thread.with(
        new Wait(Wait.State.EXTERNAL, found.resource, found.id, List.of(), found.label));
  }

  private @Nullable Found find(SystemCall call) {
    String name = Objects.requireNonNullElse(process.architecture().nameOfCall(call.number()), "");
    int first = call.arguments().get(0).intValue();
    int second = call.arguments().get(1).intValue();
    return switch (name) {
      case "wait4" -> child(first);
      case "waitid" -> child(first == P_PID ? second : 0);
      case "flock" -> fileLock(first);
      case "fcntl" -> second == F_SETLKW || second == F_OFD_SETLKW ? fileLock(first) : null;
      case "futex" -> shared(call);
      case "semop", "semtimedop" -> new Found(LinuxRuntime.SHARED, first, "", List.of());
      case "open", "openat" ->
          new Found(
              LinuxRuntime.FILE,
              0,
              process.memory().text(call.arguments().get(name.equals("open") ? 0 : 1), 1024),
              List.of());
      default -> descriptors(name, call);
    };
  }

  private Found child(int pid) {
    return new Found(
        LinuxRuntime.CHILD,
        pid,
        pid > 0 ? String.valueOf(pid) : "",
        children.stream().filter(child -> pid <= 0 || child.pid() == pid).toList());
  }

  private Found fileLock(int descriptor) {
    Surroundings.Descriptor file = around.descriptor(descriptor);
    return new Found(
        LinuxRuntime.FILE_LOCK, file.id(), file.name(), around.lockHolders(descriptor));
  }

  private @Nullable Found shared(SystemCall call) {
    Mappings.Mapping mapping = process.mappings().at(call.futexAddress());
    return mapping == null || !mapping.isShared() || call.isPrivateFutex()
        ? null
        : new Found(
            LinuxRuntime.SHARED,
            call.futexAddress(),
            mapping.isDeleted() ? "" : mapping.path(),
            around.sharersOf(mapping));
  }

  // An event loop has a pipe of its own to wake it, which says nothing.
  private @Nullable Found descriptors(String name, SystemCall call) {
    List<Found> all =
        Interests.of(name, call.arguments(), process.memory(), around).stream()
            .map(interest -> descriptor(name, interest))
            .flatMap(Optional::stream)
            .filter(
                each ->
                    !Interests.isOfSeveral(name)
                        || each.parties.isEmpty()
                        || each.parties.stream().anyMatch(party -> party.pid() != ownPid))
            .toList();
    return all.stream()
        .min(Comparator.comparingInt(each -> TELLING.indexOf(each.resource)))
        .map(
            best ->
                new Found(
                    best.resource,
                    best.id,
                    best.label,
                    all.stream()
                        .filter(each -> each.resource == best.resource)
                        .flatMap(each -> each.parties.stream())
                        .distinct()
                        .toList()))
        .orElse(null);
  }

  private Optional<Found> descriptor(String call, Interest interest) {
    Surroundings.Descriptor descriptor = around.descriptor(interest.descriptor());
    Resource resource =
        switch (descriptor.type()) {
          case PIPE -> interest.isOutput() ? LinuxRuntime.PIPE_ROOM : LinuxRuntime.PIPE_INPUT;
          case LOCAL_SOCKET ->
              interest.isOutput() ? LinuxRuntime.SOCKET_ROOM : LinuxRuntime.SOCKET_INPUT;
          case NETWORK -> LinuxRuntime.NETWORK;
          case LISTENER -> LinuxRuntime.CONNECTION;
          case TERMINAL -> LinuxRuntime.TERMINAL;
          case DEVICE -> LinuxRuntime.DEVICE;
          case FILE -> LinuxRuntime.FILE;
          case UNKNOWN ->
              call.startsWith("accept") ? LinuxRuntime.CONNECTION : LinuxRuntime.DESCRIPTOR;
          case OTHER -> Resource.NONE;
        };
    String label =
        resource == LinuxRuntime.DESCRIPTOR && !Interests.isOfSeveral(call)
            ? String.valueOf(interest.descriptor())
            : descriptor.name();
    boolean hasEnds =
        resource.kind() == Resource.Kind.INPUT || resource.kind() == Resource.Kind.ROOM;
    return resource == Resource.NONE
        ? Optional.empty()
        : Optional.of(
            new Found(
                resource,
                descriptor.id(),
                label,
                hasEnds ? around.otherEnds(interest) : List.of()));
  }
}
