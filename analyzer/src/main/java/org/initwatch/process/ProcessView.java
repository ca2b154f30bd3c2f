package org.initwatch.process;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One process, as far as it can be seen from outside. Thread ids are those of the viewer's pid
 * namespace. A process can end at any moment, and then every answer is empty.
 */
public interface ProcessView {
  int pid();

  Architecture architecture();

  /** Its threads; the first one first, if that lives. */
  List<Integer> threads();

  ThreadStatus status(int tid);

  /** Where a thread sleeps; null if it runs, or may not be read. */
  @Nullable SystemCall systemCall(int tid);

  Usage usage(int tid);

  /** The CPU time that the whole process has used outside the kernel. */
  long userNanos();

  Work work(int tid);

  /** A number that changes whenever the thread runs, and is cheap to read; 0 if there is none. */
  long runMark(int tid);

  /** That of all its threads, ended ones too, and of the children that it has waited for. */
  Work work();

  Surroundings surroundings();

  /** An address in the thread's control block, or 0. */
  long controlBlockOf(int tid);

  boolean hasChildren();

  boolean isForkWithoutExec();

  KernelTimers timers();

  /** Its memory now, read through a live thread. Null if that is not allowed, or it has ended. */
  @Nullable Contents open(int tid);

  /** Whether a thread has ended or let go of its memory, as a large process does well before. */
  boolean isLeaving(int tid);

  Tracer tracer();

  /** On the clock that the shim uses. */
  long nanoTime();

  /** Lets the process run on for a moment. */
  void pause(long nanos);

  /** A process's memory and what is mapped there, for the length of one look. */
  interface Contents extends AutoCloseable {
    String executable();

    Memory memory();

    Mappings mappings();

    /** The places where the file of a mapping may be found, likeliest first. */
    List<Path> filesOf(Mappings.Mapping mapping);

    @Override
    void close();
  }
}
