package org.initwatch.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Failure;
import org.initwatch.event.Printable;
import org.initwatch.explain.Explanation;
import org.initwatch.finding.RuleId;
import org.initwatch.policy.ExitStatus;
import org.initwatch.policy.Options;
import org.initwatch.policy.Release;
import org.initwatch.report.Reports;
import org.initwatch.report.inventory.DiffReport;
import org.initwatch.report.inventory.LibsReport;
import org.initwatch.report.text.Terminal;
import org.initwatch.report.text.Timeline;
import org.initwatch.watch.Attachment;
import org.initwatch.watch.Cores;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ScopeType;

/** The command line. */
@Command(
    name = "initwatch",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    description = "Says why a process hangs, and at which line.",
    synopsisSubcommandLabel = "COMMAND",
    usageHelpWidth = 100,
    abbreviateSynopsis = true,
    subcommands = CommandLine.HelpCommand.class,
    sortOptions = false)
final class Commands {
  private static final String LOG_FOLDER = "A folder that --log named, or one run's inside it.";

  private final PrintStream out;
  private final Logs logs;
  private final CommandLine line;

  private Commands(PrintStream out, PrintStream err) {
    this.logs = new Logs(err);
    this.out = out;
    this.line = new CommandLine(this).setExpandAtFiles(false);
    OptionTable.addTo(line);
  }

  static int execute(String[] arguments, PrintStream out, PrintStream err) {
    CommandLine line = new Commands(out, err).line;
    line.getCommandSpec().version("initwatch " + Release.VERSION);
    line.setOut(new PrintWriter(out, true, UTF_8)).setErr(new PrintWriter(err, true, UTF_8));
    Help.arrange(line);
    if (arguments.length == 0) {
      line.usage(err);
      return ExitStatus.OWN_FAILURE;
    }
    line.setParameterExceptionHandler((e, unused) -> complain(err, Help.explain(e)));
    line.setExecutionExceptionHandler(
        (e, command, parsed) ->
            complain(
                err, e instanceof Failure ? String.valueOf(e.getMessage()) : internalError(e)));
    try {
      return line.execute(arguments);
    } catch (VirtualMachineError e) {
      return complain(err, internalError(e));
    }
  }

  private static int complain(PrintStream err, String message) {
    err.println("initwatch: " + Printable.of(message));
    return ExitStatus.OWN_FAILURE;
  }

  static String internalError(Throwable error) {
    if (error instanceof InvalidPathException path) {
      return "cannot use the path "
          + Printable.of(path.getInput())
          + ". Keep to ASCII, or install the locale C.UTF-8 or en_US.UTF-8.";
    }
    if (error instanceof OutOfMemoryError || error.getCause() instanceof OutOfMemoryError) {
      return "the analysis needs more than its "
          + Math.round(Runtime.getRuntime().maxMemory() / (double) (64 << 20)) * 64
          + " MiB of memory. Give it fewer logs at once, or watch a smaller part of the job.";
    }
    return "internal error, please report it: "
        + error
        + Arrays.stream(error.getStackTrace())
            .filter(frame -> frame.getClassName().startsWith("org.initwatch"))
            .findFirst()
            .map(frame -> " in " + frame)
            .orElse("");
  }

  // These three only describe what the launcher does, for --help and completion.
  @SuppressWarnings({"UnusedVariable", "DoNotCallSuggester"})
  @Command(
      name = "run",
      description = "Run and watch a command and all its descendants.",
      showEndOfOptionsDelimiterInUsageHelp = true)
  int run(
      @Parameters(
              paramLabel = "COMMAND",
              arity = "1..*",
              description = "The program and its arguments.")
          List<String> command) {
    throw new Failure("run is the launcher's: start it as bin/initwatch run");
  }

  @SuppressWarnings({"UnusedVariable", "DoNotCallSuggester"})
  @Command(
      name = "prove",
      description = {
        "Run a command, and then again for each hazard, to make the hang happen.",
        "The command runs several times, and a run that hangs is killed. Only the first run's output is shown."
      },
      showEndOfOptionsDelimiterInUsageHelp = true)
  int prove(
      @Parameters(
              paramLabel = "COMMAND",
              arity = "1..*",
              description = "The program and its arguments.")
          List<String> command) {
    throw new Failure("prove is the launcher's: start it as bin/initwatch prove");
  }

  @SuppressWarnings({"UnusedVariable", "DoNotCallSuggester"})
  @Command(
      name = "record",
      description = "Record only: exec the command, with no watcher and no Java.",
      showEndOfOptionsDelimiterInUsageHelp = true)
  int record(
      @Parameters(
              paramLabel = "COMMAND",
              arity = "1..*",
              description = "The program and its arguments.")
          List<String> command) {
    throw new Failure("record is the launcher's: start it as bin/initwatch record");
  }

  @Command(name = "attach", description = "Diagnose a running process, and leave it running.")
  int attach(
      @Parameters(
              paramLabel = "PID",
              description = "The process. Its descendants are looked at too.")
          int pid) {
    Options options = optionsOf("attach");
    return publish(
        Attachment.diagnose(pid, options.path("log").orElse(null), options.timeout()), options);
  }

  @Command(
      name = "analyze",
      description = "Analyse logs or core files, on any machine. Several give one merged report.")
  int analyze(
      @Parameters(
              paramLabel = "DIR|CORE",
              arity = "1..*",
              description = {LOG_FOLDER, "Or a core file: plain, gzip, zstd or xz."})
          List<Path> inputs) {
    Options options = optionsOf("analyze");
    options.outputs().forEach((output, file) -> Cores.refuseToOverwrite(file, output.key()));
    return publish(logs.analyse(inputs, options), options);
  }

  private Options optionsOf(String command) {
    return OptionTable.parse(Objects.requireNonNull(line.getSubcommands().get(command)));
  }

  private int publish(Analysis analysis, Options options) {
    int status = Reports.publish(analysis, options, out);
    if (status == 0 && Reports.isTooIncomplete(analysis, options)) {
      throw new Failure("--require-complete: nothing failed, but not everything was seen");
    }
    return status;
  }

  @Command(
      name = "timeline",
      description = "Print loads, constructors, class initialisers and tool start-up in order.")
  int timeline(@Parameters(paramLabel = "DIR", description = LOG_FOLDER) Path folder) {
    logs.read(List.of(folder)).forEach(run -> Timeline.print(run, out));
    return 0;
  }

  @Command(
      name = "libs",
      description =
          "Say who loaded each library and how, what failed to load, and what is there twice.")
  int libs(@Parameters(paramLabel = "DIR", description = LOG_FOLDER) Path folder) {
    LibsReport.print(logs.read(List.of(folder)), out);
    return 0;
  }

  @Command(
      name = "diff",
      description = "Say what changed in findings, libraries and initialisation order.")
  int diff(
      @Parameters(paramLabel = "OLD", description = LOG_FOLDER) Path before,
      @Parameters(paramLabel = "NEW", description = "The log to compare it with.") Path after) {
    Options none = Options.parse(List.of());
    DiffReport.print(logs.analyse(List.of(before), none), logs.analyse(List.of(after), none), out);
    return 0;
  }

  @Command(name = "explain", description = "Say what a rule means, and the usual fix.")
  int explain(
      @Parameters(
              paramLabel = "RULE",
              arity = "0..1",
              completionCandidates = Help.RuleNames.class,
              description = "Without one, the rules are listed.")
          @Nullable String id) {
    if (id == null) {
      Arrays.stream(RuleId.values())
          .forEach(rule -> out.printf("%-22s %s%n", rule.id(), Explanation.of(rule).title()));
      return 0;
    }
    RuleId rule =
        RuleId.byId(id)
            .orElseThrow(
                () ->
                    new Failure(
                        "there is no rule "
                            + id
                            + ". The rules are "
                            + Arrays.stream(RuleId.values())
                                .map(RuleId::id)
                                .collect(Collectors.joining(", "))
                            + "."));
    Explanation words = Explanation.of(rule);
    out.printf("%s: %s%n%n%s%n%nFix: %s.%n", id, words.title(), words.meaning(), words.fix());
    return 0;
  }

  @Command(name = "demo", description = "Run a bundled livelock, and print its report.")
  int demo() {
    Demo.Result result = Demo.run();
    Terminal.show(out, result.report());
    if (!result.found()) {
      throw new Failure("the demo's livelock was not found. initwatch doctor may say why.");
    }
    return 0;
  }

  @Command(
      name = "doctor",
      description = "Check this machine, and say how to mend what is missing.")
  int doctor(
      @Option(names = "--log", paramLabel = "DIR", description = "Also check this folder for logs.")
          @Nullable Path log) {
    int failed = Doctor.examine(log, out);
    if (failed > 0) {
      throw new Failure("doctor: " + failed + " of the checks failed");
    }
    return 0;
  }

  @Command(name = "completion", description = "Print the completion script for bash and zsh.")
  int completion() throws IOException {
    out.print(Help.completion(line));
    return 0;
  }

  @Command(name = "path", description = "Print the absolute path of the agent or the shim.")
  int path(
      @Parameters(paramLabel = "agent|shim", completionCandidates = Help.Parts.class) String part) {
    out.println(
        Installation.file(
            switch (part) {
              case "agent" -> "lib/initwatch-agent.jar";
              case "shim" -> "lib/libinitwatch.so";
              default -> throw new Failure("path takes agent or shim, not '" + part + "'");
            }));
    return 0;
  }
}
