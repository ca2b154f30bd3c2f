package org.initwatch.runtime.glibc;

import com.google.auto.service.AutoService;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.initwatch.event.Activity;
import org.initwatch.event.Resource;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Situation;
import org.initwatch.runtime.FunctionRole;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.LibraryRole;
import org.initwatch.runtime.Naming;
import org.initwatch.runtime.RuntimeProbe;
import org.jspecify.annotations.Nullable;

/** The C library and its loader. */
@AutoService(KnownRuntime.class)
public final class GlibcRuntime implements KnownRuntime {
  private static final Pattern LIBRARIES =
      Naming.libraries("ld|libc|libm|libdl|librt|libpthread|linux-vdso");
  private static final Pattern ALLOCATORS = Pattern.compile(".*(alloc|free|memalign)");
  private static final Map<Resource, String> NOUNS =
      Map.of(
          Resource.MUTEX, "mutex",
          Resource.READ_LOCK, "read lock",
          Resource.WRITE_LOCK, "write lock",
          Resource.SPIN_LOCK, "spin lock",
          Resource.ONCE, "once flag",
          Resource.CONDITION, "condition variable",
          Resource.SEMAPHORE, "semaphore",
          Resource.BARRIER, "barrier",
          Resource.FUTEX, "futex");
  private static final Map<Resource, String> NAMELESS =
      Map.of(
          Resource.LOADER_LOCK,
          "the loader lock",
          Resource.LOADER_LIST_LOCK,
          "the loader's list lock",
          Resource.LOADER_TLS_LOCK,
          "the loader's TLS lock",
          SignalHandlers.ALLOCATOR_LOCK,
          "malloc's lock",
          Resource.CONDITION_WAITERS,
          "the waiters of a condition variable");

  @Override
  public Layer layer() {
    return Layer.C_LIBRARY;
  }

  @Override
  public RuntimeProbe newProbe() {
    RuntimeProbe conditions = new ConditionWaiters();
    RuntimeProbe handlers = new SignalHandlers();
    RuntimeProbe timed = new TimedWaits();
    return (process, threads) ->
        timed.refine(process, handlers.refine(process, conditions.refine(process, threads)));
  }

  @Override
  public @Nullable LibraryRole roleOfLibrary(String fileName) {
    if (fileName.startsWith("ld-linux") || fileName.startsWith("ld-2.")) {
      return LibraryRole.LOADER;
    }
    return fileName.equals("[vdso]") || LIBRARIES.matcher(fileName).matches()
        ? LibraryRole.SUPPORT
        : null;
  }

  @Override
  public @Nullable FunctionRole roleOfFunction(String function) {
    return switch (function) {
      case "_start", "__libc_start_main" -> FunctionRole.PROGRAM_START;
      case "exit" -> FunctionRole.EXIT;
      case "dlopen", "dlmopen" -> FunctionRole.OPEN_LIBRARY;
      case "dlclose" -> FunctionRole.CLOSE_LIBRARY;
      case "dl_iterate_phdr" -> FunctionRole.WALK_LIBRARIES;
      case "dlsym", "dlvsym", "dladdr", "dladdr1", "dlinfo" -> FunctionRole.ASK_LOADER;
      case "syscall" -> FunctionRole.RAW_SYSTEM_CALL;
      default -> ALLOCATORS.matcher(function).matches() ? FunctionRole.ALLOCATE : null;
    };
  }

  @Override
  public @Nullable String describe(Resource resource, String label) {
    String noun = NOUNS.get(resource);
    return noun == null ? NAMELESS.get(resource) : Naming.resource("a", noun, label);
  }

  @Override
  public @Nullable String fix(Situation situation) {
    if (situation.rule() == RuleId.LOCK_ORDER
        && situation.awaited().contains(Resource.LOADER_LOCK)
        && situation.activities().contains(Activity.CONSTRUCTOR)) {
      return "take no lock in a constructor that other code holds while it calls dlopen, dlsym or dladdr; move that work to an explicit init call";
    }
    List<Resource> awaited = situation.hasHappened() ? situation.awaited() : List.of();
    if (awaited.contains(SignalHandlers.ALLOCATOR_LOCK)) {
      return "allocate nothing in a signal handler: use open and write in place of stdio, and call backtrace once beforehand";
    }
    if (awaited.contains(Resource.LOADER_LIST_LOCK)) {
      return "in a dl_iterate_phdr callback, only copy what you need into room set aside; allocate, lock and look up after the walk";
    }
    if (awaited.contains(Resource.LOADER_TLS_LOCK)) {
      return "use initial-exec thread-local storage here, or touch it before taking the lock";
    }
    return awaited.contains(Resource.CONDITION_WAITERS)
        ? "wake and join the waiting threads before the condition variable is destroyed, or never destroy it"
        : null;
  }
}
