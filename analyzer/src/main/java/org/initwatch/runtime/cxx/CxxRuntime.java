package org.initwatch.runtime.cxx;

import com.google.auto.service.AutoService;
import java.util.regex.Pattern;
import org.initwatch.event.Resource;
import org.initwatch.runtime.FunctionRole;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.LibraryRole;
import org.initwatch.runtime.Naming;
import org.jspecify.annotations.Nullable;

/** The C++ libraries, and those that compilers and bindings call through. */
@AutoService(KnownRuntime.class)
public final class CxxRuntime implements KnownRuntime {
  /** What a function's static variable is initialised under. */
  public static final Resource GUARD = Resource.of("GUARD", Resource.Kind.INITIALISATION);

  /** The function that waits for one. */
  public static final String GUARD_ACQUIRE = "__cxa_guard_acquire";

  /** The bit that is set in one while its initialiser runs. */
  public static final int GUARD_PENDING = 0x100;

  private static final Pattern LIBRARIES =
      Naming.libraries("libstdc\\+\\+|libc\\+\\+|libc\\+\\+abi|libgcc_s|libffi");
  private static final Pattern TEMPLATES =
      Pattern.compile("(void |auto )?std::|__gthread_|_Z(Z?NK?)?St|_ZL\\d+__gthread_");

  @Override
  public Layer layer() {
    return Layer.C_LIBRARY;
  }

  @Override
  public @Nullable LibraryRole roleOfLibrary(String fileName) {
    return LIBRARIES.matcher(fileName).matches() ? LibraryRole.SUPPORT : null;
  }

  @Override
  public @Nullable FunctionRole roleOfFunction(String function) {
    return TEMPLATES.matcher(function).lookingAt() ? FunctionRole.GLUE : null;
  }

  @Override
  public @Nullable String describe(Resource resource, String label) {
    return resource == GUARD
        ? Naming.resource("a", "C++ static guard", label.replace("guard variable for ", "of "))
        : null;
  }
}
