package org.initwatch.runtime.hotspot;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Signals;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Names;
import org.initwatch.process.PagedMemory;
import org.initwatch.process.UnreadableMemoryException;
import org.initwatch.runtime.ProbedProcess;
import org.initwatch.runtime.RuntimeProbe;
import org.jspecify.annotations.Nullable;

/**
 * Reads a HotSpot JVM's threads from its memory. It asks nothing of the JVM, which may be frozen,
 * and needs no agent.
 */
final class HotSpotProbe implements RuntimeProbe {
  private static final int REMEMBERED_JVMS = 64;
  private static final int OLDEST_RELEASE = 17;

  /** The shim has the same words, so that they are told once. */
  private static final String TOO_OLD =
      "Java's waits are not read before Java 17, only the native ones";

  /** Faults, thread dumps, suspending a thread, broken pipes, full files, and interrupting I/O. */
  private static final long MACHINERY = Signals.of(3, 4, 7, 8, 11, 12, 13, 25, 62);

  static final long SHUTDOWN_SIGNALS = Signals.of(1, 2, 15);
  private static final Pattern JDK_LIBRARY = Pattern.compile("|lib(jvm|java|nio|net|jsig)\\.so");

  private record Identity(int pid, long base) {}

  /** What is fixed once a JVM has started. */
  record Layout(PagedMemory memory, VmStructs vm, Pointers pointers) {}

  private final Map<Identity, Layout> layouts = new LinkedHashMap<>();
  private final Set<String> unknown = new HashSet<>();

  @Override
  public List<ThreadSample> refine(ProbedProcess process, List<ThreadSample> threads) {
    LoadedObject library = library(process);
    if (library == null) {
      return threads;
    }
    process.keepDeletedLibraries();
    Layout layout = null;
    try {
      layout = unknown.contains(library.path()) ? null : layout(process, library);
      return layout == null ? unread(threads) : new Survey(process, layout).describe(threads);
    } catch (UnknownLayoutException e) {
      // Of a JVM that has ended during the look, any table may seem to be missing.
      if (process.memory().tryWord(library.base()).isPresent()) {
        unknown.add(library.path());
        process.noteLimit(
            "Java's threads and locks could not be read from "
                + library.path()
                + ": "
                + e.getMessage());
      }
      return unread(threads);
    } catch (IndexOutOfBoundsException | UnreadableMemoryException torn) {
      return unread(threads); // It changed as it was read; the next look starts afresh.
    } finally {
      // Lets go of the pages.
      if (layout != null) {
        layout.memory().refresh(process.memory());
      }
    }
  }

  @Override
  public OwnSignals ownSignals(ProbedProcess process, List<ThreadSample> threads) {
    LoadedObject library = library(process);
    if (library == null) {
      return OwnSignals.NONE;
    }
    long own =
        Signals.those(
            MACHINERY | SHUTDOWN_SIGNALS,
            signal -> JDK_LIBRARY.matcher(Names.fileName(process.handlerModule(signal))).matches());
    // Java's handlers take long to find, and matter only when no thread can act.
    if (threads.stream()
        .allMatch(
            thread ->
                thread.waiting().state().canBeStuck()
                    || thread.waiting().state() == Wait.State.HOUSEKEEPING)) {
      own &= ~signalsOfProgram(process, library);
    }
    return new OwnSignals(own & MACHINERY, own & SHUTDOWN_SIGNALS);
  }

  private long signalsOfProgram(ProbedProcess process, LoadedObject library) {
    Layout layout = layouts.get(new Identity(process.view().pid(), library.base()));
    if (layout == null) {
      return SHUTDOWN_SIGNALS;
    }
    try {
      return JavaSignals.of(new Jvm(process, layout.memory(), layout.vm(), layout.pointers()));
    } catch (UnknownLayoutException
        | IndexOutOfBoundsException
        | UnreadableMemoryException unread) {
      return SHUTDOWN_SIGNALS;
    } finally {
      layout.memory().refresh(process.memory());
    }
  }

  private static @Nullable LoadedObject library(ProbedProcess process) {
    return process.object(name -> name.startsWith("libjvm.so"));
  }

  /** Null until the JVM has made its first thread object; its options are settled by then. */
  private @Nullable Layout layout(ProbedProcess process, LoadedObject library) {
    Identity identity = new Identity(process.view().pid(), library.base());
    Layout layout = layouts.get(identity);
    if (layout != null) {
      layout.memory().refresh(process.memory());
      return layout;
    }
    if (library.addressOf("gHotSpotVMStructs") == 0) {
      throw new UnknownLayoutException("itself as HotSpot does");
    }
    PagedMemory memory = new PagedMemory(process.memory());
    // Zero until the library's constructors have run.
    if (memory.word(library.addressOf("gHotSpotVMStructEntryArrayStride")) == 0) {
      return null;
    }
    VmStructs vm = new VmStructs(memory, library::addressOf);
    if (vm.integer(0, "Threads::_number_of_threads") < 2) {
      return null;
    }
    if (vm.isOlderThan(OLDEST_RELEASE)) {
      unknown.add(library.path());
      process.noteLimit(TOO_OLD);
      return null;
    }
    if (layouts.size() == REMEMBERED_JVMS) {
      layouts.remove(layouts.keySet().iterator().next());
    }
    layout = new Layout(memory, vm, new Pointers(memory, vm));
    layouts.put(identity, layout);
    return layout;
  }

  // Nothing can be concluded from a wait inside a JVM that is not understood.
  private static List<ThreadSample> unread(List<ThreadSample> threads) {
    return threads.stream()
        .map(
            thread ->
                thread.waiting().owners().isEmpty() && Safepoints.sleepsInVm(thread)
                    ? thread.with(Wait.of(Wait.State.EXTERNAL, "the JVM"))
                    : thread)
        .toList();
  }
}
