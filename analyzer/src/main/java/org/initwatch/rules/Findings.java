package org.initwatch.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.initwatch.event.Activity;
import org.initwatch.event.Event;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.event.Wait;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.Run;
import org.initwatch.model.Span;
import org.initwatch.model.ThreadHistory;
import org.jspecify.annotations.Nullable;

/** The parts that findings of every rule have in common. */
final class Findings {
  private static final Pattern COMPILER_SUFFIX =
      Pattern.compile(
          "(\\.(isra|part|cold|constprop|lto_priv|llvm|_omp_fn)(\\.?\\d+)?|\\.\\d+| \\[clone [^]]*])+$");
  private static final Pattern UNSTABLE_NAME =
      Pattern.compile("/.*?\\.so[.\\d]*(?= |$)|(?<!\\S)\\S*(\\.so\\b|\\$\\$Lambda)\\S*");

  private Findings() {}

  static List<Finding.Origin> origin(Run run, ProcessImage process, @Nullable Span within) {
    Event.Snapshot snapshot = process.snapshot();
    String program =
        process.program().isEmpty() && snapshot != null ? snapshot.name() : process.program();
    return List.of(
        new Finding.Origin(
            program,
            process.pid(),
            run.start().host(),
            run.rankOf(process),
            test(process, within)));
  }

  /** The same, with the test that was running at a moment, on whichever thread. */
  static List<Finding.Origin> origin(
      Run run, ProcessImage process, @Nullable Span within, long time) {
    boolean inTest =
        within != null && within.path().stream().anyMatch(span -> span.activity() == Activity.TEST);
    Span running =
        process.spans().stream()
            .filter(
                span ->
                    span.activity() == Activity.TEST
                        && span.start() <= time
                        && (span.isOpen() || time <= span.end()))
            .reduce((outer, inner) -> inner)
            .orElse(null);
    return origin(run, process, inTest ? within : running);
  }

  private static String test(ProcessImage process, @Nullable Span within) {
    for (Span span = within; span != null; span = span.parent()) {
      if (span.activity() == Activity.TEST) {
        return span.name();
      }
    }
    return process.threads().stream()
        .flatMap(thread -> thread.openSpans().stream())
        .filter(span -> span.activity() == Activity.TEST)
        .reduce((outer, inner) -> inner)
        .map(Span::name)
        .orElse("");
  }

  /** A digest of names alone, in any order, so that no address, path or version can change it. */
  static String fingerprint(
      Explanation rule, Collection<String> participants, Collection<String> details) {
    String text =
        rule.id()
            + participants.stream().map(Names::unversioned).distinct().sorted().toList()
            + details.stream().map(Findings::withoutVersions).sorted().toList();
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)), 0, 6);
    } catch (NoSuchAlgorithmException e) {
      throw new LinkageError("every Java has SHA-256", e);
    }
  }

  // The JDK's lock on a library goes by the library's path, and a lambda's class by a number.
  private static String withoutVersions(String detail) {
    return UNSTABLE_NAME
        .matcher(detail)
        .replaceAll(name -> Matcher.quoteReplacement(Names.unversioned(name.group())));
  }

  /** A function's name without its parameters, or what an optimiser added to it. */
  static String plainFunction(String function) {
    String name =
        COMPILER_SUFFIX.matcher(function).replaceFirst("").replace("(anonymous namespace)::", "");
    int parameters = name.indexOf('(');
    return parameters > 0 ? name.substring(0, parameters) : name;
  }

  static String threadName(ProcessImage process, int tid) {
    ThreadHistory thread = process.thread(tid);
    return thread == null || thread.name().isEmpty() ? "thread" : thread.name();
  }

  /** "the loader lock", "mutex stats_lock", "a semaphore". */
  static String describe(Resource resource, String label) {
    if (resource == Resource.RUNTIME_START) {
      return label + "'s start-up";
    }
    if (resource == Resource.JAVA_CLASS && !label.isEmpty()) {
      return "the initialisation of " + label;
    }
    if (resource == Resource.JAVA_MONITOR && !label.isEmpty()) {
      return "the monitor of " + label;
    }
    if ((resource == Resource.JAVA_LOCK
            || resource == Resource.JAVA_TASK
            || resource == Resource.CONDITION
            || resource.isPthreadLock())
        && Names.isJdkClass(label)) {
      return "a " + label.substring(label.lastIndexOf('.') + 1);
    }
    if (resource == Resource.JAVA_LIBRARY_LOCK
        || resource == Resource.JVM_EXIT
        || resource.isLoaderLock()
        || resource == Resource.GIL
        || resource == Resource.CONDITION_WAITERS) {
      return "the " + resource.noun();
    }
    if (label.isEmpty()) {
      return ("aeiouO".indexOf(resource.noun().charAt(0)) >= 0 && resource != Resource.ONCE
              ? "an "
              : "a ")
          + resource.noun();
    }
    return resource.noun() + " " + label.replace("guard variable for ", "of ");
  }

  /** What a thread is doing, in a few words. */
  static String doing(Wait wait) {
    String what =
        wait.resource() == Resource.THREAD && !wait.owners().isEmpty()
            ? "thread "
                + (wait.label().isEmpty() ? wait.owners().get(0) : '"' + wait.label() + '"')
                + " to end"
            : describe(wait.resource(), wait.label());
    return switch (wait.state()) {
      case RUNNING -> "is running";
      case BLOCKED -> "waits for " + what;
      case SPINNING, POLLING ->
          wait.resource() == Resource.RUNTIME_START ? "spins on its init lock" : "spins on " + what;
      case EXTERNAL, PAUSED -> "sleeps in " + wait.label();
      case STOPPED -> "is stopped";
      case HOUSEKEEPING -> "is " + (wait.label().isEmpty() ? "idle" : wait.label());
    };
  }

  static Finding.Actor actor(ThreadSample thread) {
    return new Finding.Actor(thread.tid(), thread.name(), doing(thread.waiting()), thread.frames());
  }

  /** What went wrong earlier on these open activities, and may have set the fault off. */
  static List<String> triggers(ProcessImage process, int tid, List<Span> spans) {
    List<String> triggers = new ArrayList<>();
    ThreadHistory thread = process.thread(tid);
    Span failed = thread == null ? null : thread.lastFailedLoad();
    Span within = failed == null ? null : failed.parent();
    // Runtimes try optional libraries all the time. A failure matters if it was the initialiser's
    // own, or if the process gave up afterwards.
    if (failed != null
        && within != null
        && spans.contains(within)
        && (failed.caller().library() == within.subject()
            || spans.get(spans.size() - 1).activity() == Activity.EXIT)) {
      triggers.add(
          failed.title()
              + " had failed in "
              + within.title()
              + ": "
              + (failed.error().isEmpty()
                  ? failed.name() + " was not found, or could not be loaded"
                  : failed.error()));
    }
    for (Span span : spans) {
      if (span.activity() == Activity.EXIT
          && span.parent() != null
          && span.parent().activity() != Activity.TEST) {
        triggers.add(
            span.parent().title()
                + " called exit(), which ran the exit handlers in the middle of it");
      }
    }
    return triggers;
  }

  /** How to keep a profiling tool from starting, if one of these activities is its start-up. */
  static String withoutTool(List<Span> spans) {
    for (Span span : spans) {
      String setting =
          switch (span.activity()) {
            case OMPT_START, OMPT_INITIALIZE -> "OMP_TOOL=disabled (turns OpenMP tracing off)";
            case CUDA_INJECTION -> "unset CUDA_INJECTION64_PATH (runs without the tool)";
            case ROCPROFILER_CONFIGURE ->
                "unset ROCP_TOOL_LIBRARIES (runs without a tool named there)";
            default -> "";
          };
      if (!setting.isEmpty()) {
        return setting;
      }
    }
    return "";
  }
}
