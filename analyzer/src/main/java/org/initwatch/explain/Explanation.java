package org.initwatch.explain;

import org.initwatch.finding.RuleId;

/** What a rule means, and its usual fix. */
public record Explanation(String title, String meaning, String fix) {
  public static Explanation of(RuleId rule) {
    return switch (rule) {
      case INIT_REENTRY ->
          new Explanation(
              "A thread re-entered an initialisation that it had begun itself.",
              "While a library initialises, it calls out, and the code that it calls needs that library again. Usually a dlopen is the link: glibc runs every constructor still pending in the opened library's dependencies, even with RTLD_NOLOAD.",
              "open no library while another is starting; do that work on first use");
      case STARTUP_HOOK ->
          new Explanation(
              "A start-up hook called back into the runtime that is still starting.",
              "A runtime such as HIP initialises under a once flag, and calls a tool's hook from there. Every entry point of the runtime waits for that flag, so a hook that calls one waits for itself.",
              "call no function of the runtime from its start-up hook; defer the call until start-up has returned");
      case HANDLER_THREAD ->
          new Explanation(
              "A runtime's handler thread waits for work that only it can do.",
              "A callback on a runtime's event thread makes a call, often the last release of a queue, that posts an event to that thread and waits for it.",
              "do not tear down from a callback; hand the release to another thread, or keep it for exit");
      case SELF_WAIT ->
          new Explanation(
              "A thread asked for a lock that it holds.",
              "A callback or a signal handler took a lock that its caller holds, or a reader asked to write.",
              "release the lock before calling out, or defer the nested work until the caller has returned");
      case LOADER_CYCLE ->
          new Explanation(
              "Threads wait for each other through one of glibc's loader locks.",
              "Constructors and destructors run under the loader lock, and dl_iterate_phdr callbacks under the list lock. dlopen, dlsym, dladdr, a thread_local with a destructor and the first use of thread-local storage all need these locks.",
              "wait for no thread or lock in a constructor, destructor or dl_iterate_phdr callback; move that work to an explicit init call");
      case INIT_CYCLE ->
          new Explanation(
              "Threads wait for each other through an initialisation in progress.",
              "One thread runs a once routine, a static's or class's initialiser, or a runtime's start-up, and waits there for a thread that needs the result.",
              "let the initialiser finish before it waits for another thread, or keep that thread from needing it");
      case LOCK_CYCLE ->
          new Explanation(
              "Threads wait for each other's locks.",
              "Each thread holds what the next one needs: a lock, or its own end in the case of a join.",
              "take these locks in one order everywhere, and release them before joining or calling out");
      case JVM_EXIT ->
          new Explanation(
              "An exit handler waits for a thread that the exiting JVM has stopped.",
              "Exit handlers and library destructors run after the JVM has stopped for good. A thread that then makes a JNI call, DetachCurrentThread among them, or returns to Java never goes on.",
              "stop such threads from a Java shutdown hook, or make no JNI call once shutdown has begun");
      case FORK_INHERITED ->
          new Explanation(
              "A forked child waits for a thread that it does not have.",
              "fork copies locks and thread pools as they are, but only the forking thread. What another thread held stays held, and a pool has no workers.",
              "reset or release this with pthread_atfork, fork before starting threads, or use spawn");
      case NO_RELEASER ->
          new Explanation(
              "A wait during start-up or exit has no thread left that could end it.",
              "The wait has no owner to point at, but every thread that could end it is stuck too, and no signal, timer, device or other process can.",
              "wake the waiting thread before waiting for it, and do not wait here for a thread that may be gone");
      case LOAD_CRASH ->
          new Explanation(
              "A fatal signal arrived during a load, a constructor or a tool's start-up.",
              "Often a library was called before its own constructor had run: glibc orders constructors by declared dependencies only, and a runtime that finds a tool by symbol declares none.",
              "check what the code assumes to be initialised at this point");
      case MISSING_LIBRARY ->
          new Explanation(
              "The program could not start, because a library that it needs was not found.",
              "The loader searched the needing object's RPATH, LD_LIBRARY_PATH, its RUNPATH, the cache and the system folders.",
              "install it, or add its folder to LD_LIBRARY_PATH or to the RUNPATH");
      case STALL ->
          new Explanation(
              "The command passed --timeout or --stall-after, and no deadlock was established.",
              "The report follows the main thread's wait to its likeliest cause. A link that is only likely may be wrong, and the command may be merely slow.",
              "see the cause in the report, or allow more time if it is only slow");
      case PENDING_CONSTRUCTORS ->
          new Explanation(
              "A dlopen during a runtime's start-up ran another load's pending constructors.",
              "This run finished because none of them used the runtime. One that does, such as a second copy of OpenBLAS, makes it an init-reentry deadlock.",
              "open no library that may still be loading during a start-up, even with RTLD_NOLOAD; dl_iterate_phdr and dlsym look at one without running its constructors");
      case LOCK_ORDER ->
          new Explanation(
              "Threads took the same locks in opposite orders.",
              "They did not meet in this run, but no common lock, create, join or wake-up keeps them apart.",
              "take these locks in one order everywhere, or release the first before asking for the second");
      case STATIC_GIVES_UP ->
          new Explanation(
              "A C++ static's initialiser gave up the GIL.",
              "Another thread ran Python meanwhile or afterwards. If it calls the same function, it waits for the static with the GIL held, and the initialiser never gets the GIL back. Whether it does call it cannot be seen.",
              "release the GIL before reaching the static, as py::gil_safe_call_once_and_store does, or initialise it when the module is imported");
      case CLASS_CYCLE ->
          new Explanation(
              "The initialisers of Java classes need each other.",
              "One thread gets through, because the JVM lets it into a class that it is initialising itself. Two threads that enter at different classes wait for each other. Only prove looks for this.",
              "move the static fields that need the other class into a holder class of their own");
      case JOIN_UNDER_LOCK ->
          new Explanation(
              "A thread was joined, or waited for, under a lock that it uses.",
              "It had already passed that lock in this run. Had it been slower, it would wait for the joiner, and the joiner for it.",
              "release the lock before the join; in a constructor or destructor, wait for no thread");
    };
  }
}
