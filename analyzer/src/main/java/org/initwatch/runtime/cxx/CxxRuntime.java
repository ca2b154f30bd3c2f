package org.initwatch.runtime.cxx;

import com.google.auto.service.AutoService;
import java.util.List;
import java.util.regex.Pattern;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.model.Library;
import org.initwatch.runtime.FunctionRole;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.LibraryRole;
import org.initwatch.runtime.Naming;
import org.initwatch.runtime.Runtimes;
import org.jspecify.annotations.Nullable;

/** The C++ libraries, and those that compilers and bindings call through. */
@AutoService(KnownRuntime.class)
public final class CxxRuntime implements KnownRuntime {
  /** What a function's static variable is initialised under. */
  public static final Resource GUARD = Resource.of("GUARD", Resource.Kind.INITIALISATION);

  /** The function that waits for one. */
  public static final String GUARD_ACQUIRE = "__cxa_guard_acquire";

  /** The same for libc++'s call_once. */
  private static final String LLVM_CALL_ONCE = "_ZNSt3__111__call_onceERVmPvPFvS2_E";

  private static final int GUARD_DONE = 1;

  /** libstdc++'s bit, and libc++abi's. */
  private static final int GUARD_PENDING = 0x100 | 0x200;

  private static final Pattern LIBRARIES =
      Naming.libraries("libstdc\\+\\+|libc\\+\\+|libc\\+\\+abi|libgcc_s|libffi");
  private static final Pattern TEMPLATES =
      Pattern.compile("(void |auto )?std::|__gthread_|_Z(Z?NK?)?St|_ZL\\d+__gthread_");

  /** Whether a guard's initialiser is running, by its first four bytes. */
  public static boolean isPending(int guard) {
    return (guard & GUARD_DONE) == 0 && (guard & GUARD_PENDING) != 0;
  }

  /**
   * LLVM's runtimes wait for all guards on one condition variable, and for all flags on another.
   */
  public static @Nullable Resource behindCondition(List<Frame> frames) {
    for (Frame frame : frames) {
      if (frame.function().equals(GUARD_ACQUIRE) || frame.callee().equals(GUARD_ACQUIRE)) {
        return GUARD;
      } else if (frame.function().equals(LLVM_CALL_ONCE)) {
        return Resource.ONCE;
      } else if (frame.isSignalFrame() || !Runtimes.isSupportLibrary(frame.module())) {
        break;
      }
    }
    return null;
  }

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
  public @Nullable String formerLockSiteOf(Library user) {
    return user.loaded().needed().stream().anyMatch(name -> name.startsWith("libc++.so"))
        ? "std::__1::mutex::lock"
        : null;
  }

  @Override
  public @Nullable String describe(Resource resource, String label) {
    return resource == GUARD
        ? Naming.resource("a", "C++ static guard", label.replace("guard variable for ", "of "))
        : null;
  }
}
