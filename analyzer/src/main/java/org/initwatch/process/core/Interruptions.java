package org.initwatch.process.core;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.initwatch.binary.LoadedObject;
import org.initwatch.process.AddressSpace;
import org.initwatch.process.Architecture;
import org.initwatch.process.MappedObjects;
import org.initwatch.process.Memory;
import org.initwatch.process.Registers;
import org.initwatch.process.Unwinder;
import org.jspecify.annotations.Nullable;

/**
 * Looks under the handler that passed a core's signal on. faulthandler and Open MPI catch the
 * SIGABRT that a person sends for a core, print a stack, and raise it again.
 */
record Interruptions(Architecture architecture, CoreContents contents, MappedObjects objects)
    implements AddressSpace {
  /** SIGQUIT and SIGABRT. */
  private static final Set<Integer> SENT_FOR_A_CORE = Set.of(3, 6);

  /** Where a thread that raised a signal stood before it got that signal from outside. */
  Optional<Registers> before(int signal, Registers raiser) {
    if (!SENT_FOR_A_CORE.contains(signal)) {
      return Optional.empty();
    }
    List<Registers> interrupted = new ArrayList<>();
    boolean aborts =
        new Unwinder(this)
            .unwind(raiser, interrupted::add).stream()
                .anyMatch(frame -> frame.function().equals("abort"));
    return aborts ? Optional.empty() : interrupted.stream().findFirst();
  }

  @Override
  public Memory memory() {
    return contents.memory();
  }

  @Override
  public @Nullable LoadedObject objectAt(long address) {
    return objects.at(address);
  }

  @Override
  public boolean isCode(long address) {
    return contents.mappings().isExecutable(address);
  }
}
