package org.initwatch.process.core;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.initwatch.binary.ElfFile;
import org.initwatch.event.Event;
import org.initwatch.event.Failure;
import org.initwatch.event.Signals;
import org.initwatch.process.Architecture;
import org.initwatch.process.FrozenProcess;
import org.initwatch.process.MappedObjects;
import org.initwatch.process.Registers;
import org.initwatch.process.SystemCall;
import org.initwatch.process.ThreadStatus;
import org.jspecify.annotations.Nullable;

/** A process as its core file has it. */
public final class CoreProcess implements FrozenProcess, Closeable {
  private static final long AT_BASE = 7;
  private static final int SI_USER = 0;
  private static final int SI_TKILL = -6;
  private static final int SIGSTOP = 19;

  private final CoreFile core;
  private final CoreNotes notes;
  private final CoreContents contents;
  private final LibrarySearch search;
  private final Map<Integer, CoreNotes.Task> tasks = new LinkedHashMap<>();

  /** The thread that the process's own signal went to, or 0. */
  private final int signalled;

  /** Its registers under the handler that only passed that signal on. */
  private final Optional<Registers> beforeHandler;

  private CoreProcess(CoreFile core, LibrarySearch search) {
    this.core = core;
    this.search = search;
    notes = new CoreNotes(core);
    contents = new CoreContents(core, notes, search);
    notes.tasks.stream()
        .filter(task -> task.tid() > 0)
        .sorted(
            Comparator.comparing((CoreNotes.Task task) -> task.tid() != notes.pid)
                .thenComparing(CoreNotes.Task::tid))
        .forEach(task -> tasks.putIfAbsent(task.tid(), task));
    signalled = isOwn(notes.signal) ? notes.tasks.get(0).tid() : 0;
    beforeHandler =
        Optional.ofNullable(tasks.get(signalled))
            .flatMap(
                task ->
                    new Interruptions(
                            architecture(), contents, new MappedObjects(contents, search::open))
                        .before(
                            notes.signal.number(), core.machine().registersIn(task.registers())));
  }

  private boolean isOwn(CoreNotes.Signal signal) {
    boolean wasSent = signal.code() == SI_TKILL || signal.code() == SI_USER;
    return wasSent
        ? (signal.number() > 0 && signal.sender() == pid())
        : (signal.code() > 0 && Signals.has(Signals.FAULTS, signal.number()));
  }

  /** Fails with the reason if the file is no core that can be read. */
  public static CoreProcess open(Path file, LibrarySearch search) throws IOException {
    CoreFile core = CoreFile.open(file);
    try {
      return new CoreProcess(core, search);
    } catch (Failure e) {
      core.close();
      throw e;
    }
  }

  /** By its first bytes. */
  public static boolean mayBeCore(Path file) {
    try {
      return Files.isRegularFile(file)
          && (Compression.of(file).isPresent() || ElfFile.open(file) != null);
    } catch (IOException unreadable) {
      return false;
    }
  }

  /** What the log is to say of the file. */
  public Event.Core description() {
    int signal = notes.signal.number();
    return new Event.Core(
        String.valueOf(core.path().getFileName()),
        signal == SIGSTOP ? 0 : signal,
        beforeHandler.isPresent() ? 0 : signalled);
  }

  public String executable() {
    return contents.executable();
  }

  /** With their build ids, by which a vendor knows its own. */
  public List<Event.ObjectLoaded> libraries() {
    return contents.libraries().stream()
        .flatMap(library -> library.asEvent(library.path().equals(executable())).stream())
        .toList();
  }

  /** What is wrong with the core, and with the files that have been needed so far. */
  public List<String> gaps() {
    List<String> gaps = new ArrayList<>(core.fault().stream().toList());
    shortcoming().ifPresent(text -> gaps.add(text.formatted(description().file())));
    gaps.addAll(LibraryWarnings.gaps(contents.libraries(), contents::wasNeeded));
    return gaps;
  }

  private Optional<String> shortcoming() {
    if (tasks.isEmpty()) {
      return Optional.of(
          "the threads of %s are lost, and with them every stack"
              + (core.isTruncated() && core.hasNotesLast() ? ": gcore writes them last" : ""));
    } else if (!notes.areWhole) {
      return Optional.of("the list of threads in %s is cut off or damaged, so some may be missing");
    } else if (notes.files.isEmpty()) {
      return Optional.of(
          "%s does not name its libraries, so it has no stacks. The kernel leaves out a list that is longer than kernel.core_file_note_size_limit; gcore does not.");
    } else if (!contents.hasChangedMemory()) {
      return Optional.of(
          "%s has no stacks or variables. Leave the lowest bit of /proc/PID/coredump_filter set.");
    }
    return Optional.of("%s is of a static program, whose stacks and locks cannot be read in full")
        .filter(
            unused -> notes.startValues.getOrDefault(AT_BASE, -1L) == 0 && libraries().size() == 1);
  }

  /** What the user should know, though it costs the analysis nothing. */
  public List<String> notices() {
    return LibraryWarnings.notices(contents.libraries(), search);
  }

  @Override
  public boolean isWhole() {
    return shortcoming().isEmpty()
        && core.fault().isEmpty()
        && contents.libraries().stream()
            .allMatch(library -> library.match().isUsable() || !contents.wasNeeded(library));
  }

  @Override
  public int pid() {
    return notes.pid > 0 ? notes.pid : tasks.keySet().stream().findFirst().orElse(0);
  }

  @Override
  public Architecture architecture() {
    return core.machine().architecture;
  }

  @Override
  public List<Integer> threads() {
    return List.copyOf(tasks.keySet());
  }

  // A core has neither the names of threads nor the handlers of signals.
  @Override
  public ThreadStatus status(int tid) {
    CoreNotes.Task task = tasks.get(tid);
    char state = task == null ? 'X' : systemCall(tid) == null ? 'R' : 'S';
    long blocked = task == null ? 0 : task.blockedSignals();
    return new ThreadStatus(notes.name, state, pid(), tid, 0, 0, blocked, 0, 0);
  }

  @Override
  public Registers registers(int tid) {
    return underHandler(tid).orElseGet(() -> core.machine().registersIn(task(tid).registers()));
  }

  @Override
  public @Nullable SystemCall systemCall(int tid) {
    Machine machine = core.machine();
    long entered = underHandler(tid).isPresent() ? -1 : machine.callEntered(task(tid).registers());
    return machine.sleepOf(registers(tid), entered, contents.memory());
  }

  private Optional<Registers> underHandler(int tid) {
    return beforeHandler.filter(unused -> tid == signalled);
  }

  @Override
  public long controlBlockOf(int tid) {
    return core.machine().controlBlockAt(task(tid).threadPointer());
  }

  private CoreNotes.Task task(int tid) {
    return Objects.requireNonNull(tasks.get(tid));
  }

  @Override
  public boolean isForkWithoutExec() {
    return notes.isForkWithoutExec;
  }

  @Override
  public Contents open(int tid) {
    return contents;
  }

  @Override
  public void close() throws IOException {
    core.close();
  }
}
