package org.initwatch.runtime;

import java.util.List;
import java.util.function.Function;
import org.initwatch.event.Event;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.Trait;
import org.initwatch.finding.Situation;
import org.initwatch.finding.Step;
import org.initwatch.finding.Workaround;
import org.initwatch.model.Library;
import org.jspecify.annotations.Nullable;

/**
 * All that is known of one runtime: its probe, its names and its advice. Put {@code
 * AutoService(KnownRuntime.class)} on a public class, and it is found. A method answers null for
 * whatever is not this runtime's.
 */
public interface KnownRuntime {
  /** What a runtime is built on. Probes run from the lowest layer up. */
  enum Layer {
    C_LIBRARY,
    LIBRARY,
    VIRTUAL_MACHINE,
    /** It explains the waits that no runtime has claimed. */
    OUTSIDE
  }

  default Layer layer() {
    return Layer.LIBRARY;
  }

  /** Called once. The probe then serves every process. */
  default @Nullable RuntimeProbe newProbe() {
    return null;
  }

  default @Nullable LibraryRole roleOfLibrary(String fileName) {
    return null;
  }

  /** Whether a class only acts for its callers, and so is never to blame. */
  default boolean isSupportClass(String className) {
    return false;
  }

  /** Whether a binary runs scripts or passes their calls on, so that it is never the one to fix. */
  default boolean isInterpreter(String path) {
    return false;
  }

  /** Whether a library only makes the calls that another language asks for, as libffi does. */
  default boolean makesForeignCalls(String fileName) {
    return false;
  }

  /** Whether a library hands work to a GPU, and waits for that only on its callers' behalf. */
  default boolean isGpuDriver(String fileName) {
    return false;
  }

  /** The function of its own in which the first release saw this library's mutexes being locked. */
  default @Nullable String formerLockSiteOf(Library user) {
    return null;
  }

  /** Whether a worker runs this function only while the thread that started it waits for it. */
  default boolean runsWhileStarterWaits(String function) {
    return false;
  }

  /** Whether its library lets only one thread at a time run this function. */
  default boolean hasOneCaller(String function) {
    return false;
  }

  default @Nullable SourceRole roleOfScript(String file) {
    return null;
  }

  /** A source file's name for a reader, where its last part alone would not do. */
  default @Nullable String shortPath(String file) {
    return null;
  }

  /** The stack of a crash, with a script's calls in the place of its interpreter's frames. */
  default @Nullable List<Frame> sourceStack(List<Frame> frames, List<Event.CrashedCall> calls) {
    return null;
  }

  default @Nullable FunctionRole roleOfFunction(String function) {
    return null;
  }

  /** If ranks wait for each other in this function, the name that users know it by. */
  default @Nullable String collectiveName(String function) {
    return null;
  }

  /** The same for a script's frame. */
  default @Nullable String collectiveName(Frame script) {
    return null;
  }

  /** Whether a rank in the call of that name is on its way out of the job. */
  default boolean leavesJob(String collective) {
    return false;
  }

  /** The calls by which it starts a profiling tool. */
  default List<ToolEntry> toolEntries() {
    return List.of();
  }

  /** The mark of its library, if a process should have only one such library. */
  default @Nullable Singleton singleton() {
    return null;
  }

  /** What it offers, if libraries of several makers can stand in for each other in that. */
  default @Nullable Service service() {
    return null;
  }

  /** A resource in words, such as "the GIL". The label is the wait's, and may be empty. */
  default @Nullable String describe(Resource resource, String label) {
    return null;
  }

  /** What to change, if it knows better than the rule's usual fix. */
  default @Nullable String fix(Situation situation) {
    return null;
  }

  default @Nullable Workaround workaround(Situation situation) {
    return null;
  }

  /** What one of its workarounds costs, such as "runs without the tool". */
  default @Nullable String effectOf(Workaround workaround) {
    return null;
  }

  /** A word of its own that a reader of this step may not know. */
  default @Nullable Term termIn(Step step) {
    return null;
  }

  /** The plural is what the libraries are called, such as "OpenMP runtimes". */
  record Singleton(Trait trait, String plural) {}

  /** {@code makerOf} says whose implementation a library is, and is empty for any other library. */
  record Service(String name, Function<Library, String> makerOf) {}

  /** A word, and what it means. */
  record Term(String word, String meaning) {}
}
