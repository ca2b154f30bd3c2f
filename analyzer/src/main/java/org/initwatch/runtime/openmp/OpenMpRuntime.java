package org.initwatch.runtime.openmp;

import com.google.auto.service.AutoService;
import java.util.List;
import java.util.Map;
import org.initwatch.event.Activity;
import org.initwatch.event.Resource;
import org.initwatch.event.Trait;
import org.initwatch.finding.RuleId;
import org.initwatch.finding.Situation;
import org.initwatch.finding.Step;
import org.initwatch.finding.Subject;
import org.initwatch.finding.Workaround;
import org.initwatch.model.Library;
import org.initwatch.model.Names;
import org.initwatch.runtime.FunctionRole;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.Naming;
import org.initwatch.runtime.RuntimeProbe;
import org.initwatch.runtime.ToolEntry;
import org.jspecify.annotations.Nullable;

/** libomp and libgomp, and OMPT, by which they start profilers. */
@AutoService(KnownRuntime.class)
public final class OpenMpRuntime implements KnownRuntime {
  static final Resource BARRIER = Resource.of("OPENMP_BARRIER", Resource.Kind.TEAM_BARRIER);
  static final String START_TOOL = "ompt_start_tool";

  private static final Workaround NO_TOOL = Workaround.set("OMP_TOOL", "disabled");
  private static final Workaround ONE_THREAD = Workaround.set("OMP_THREAD_LIMIT", "1");
  private static final Term OMPT =
      new Term(
          "OMPT",
          "OpenMP's interface for profilers. While it starts, the OpenMP runtime calls ompt_start_tool in any loaded library that defines it.");

  @Override
  public RuntimeProbe newProbe() {
    return new OpenMpProbe();
  }

  @Override
  public @Nullable FunctionRole roleOfFunction(String function) {
    return function.equals(START_TOOL) ? FunctionRole.FORWARDED_ENTRY : null;
  }

  @Override
  public List<ToolEntry> toolEntries() {
    return List.of(
        new ToolEntry(
            Activity.OMPT_START, START_TOOL, Trait.OMPT_TOOL, Activity.OMPT_INITIALIZE, NO_TOOL),
        new ToolEntry(Activity.OMPT_INITIALIZE, "OMPT initialize", null, null, NO_TOOL));
  }

  @Override
  public Singleton singleton() {
    return new Singleton(Trait.OPENMP_RUNTIME, "OpenMP runtimes");
  }

  @Override
  public Service service() {
    return new Service("OpenMP runtime", OpenMpRuntime::makerOf);
  }

  private static String makerOf(Library library) {
    if (!library.has(Trait.OPENMP_RUNTIME)) {
      return "";
    }
    String name = library.realName().isEmpty() ? library.name() : library.realName();
    return switch (Names.unversioned(name)) {
      case "libgomp.so" -> "GNU libgomp, whose threads a forked child waits for in vain";
      case "libomp.so" -> "LLVM libomp";
      case "libiomp5.so" -> "Intel libiomp5";
      default -> name;
    };
  }

  @Override
  public @Nullable String describe(Resource resource, String label) {
    return resource == BARRIER ? Naming.resource("an", "OpenMP barrier", label) : null;
  }

  @Override
  public @Nullable String fix(Situation situation) {
    return (situation.rule() == RuleId.INIT_REENTRY
                || situation.rule() == RuleId.PENDING_CONSTRUCTORS)
            && situation.activities().contains(Activity.OMPT_START)
        ? "open no library from ompt_start_tool; decline unless a tool was asked for"
        : null;
  }

  @Override
  public @Nullable Workaround workaround(Situation situation) {
    return situation.awaited().contains(BARRIER) ? ONE_THREAD : null;
  }

  @Override
  public @Nullable String effectOf(Workaround workaround) {
    return Map.of(NO_TOOL, "turns OpenMP tracing off", ONE_THREAD, "runs OpenMP code on one thread")
        .get(workaround);
  }

  @Override
  public @Nullable Term termIn(Step step) {
    boolean startsTool =
        step.subject() instanceof Subject.InProgress started
            && started.operation().activity() == Activity.OMPT_START;
    return startsTool || step.function().equals(START_TOOL) || step.callee().equals(START_TOOL)
        ? OMPT
        : null;
  }
}
