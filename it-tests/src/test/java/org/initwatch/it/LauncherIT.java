package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.initwatch.it.Product.shell;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** To its caller, {@code initwatch run -- COMMAND} is the command. */
class LauncherIT {
  @TempDir Path scratch;

  @ParameterizedTest
  @ValueSource(strings = {"run", "record --log log"})
  void theCommandKeepsItsStreamsDescriptorsAndStatus(String mode) throws Exception {
    Product.Result result =
        shell(
            scratch,
            "echo in | $IW "
                + mode
                + " -- sh -c 'cat; echo err >&2; echo seven >&7; exit 3' 7>seventh; echo $?; cat seventh");

    assertEquals(new Product.Result(0, "in\n3\nseven\n", "err\n"), result);
  }

  @Test
  void theCommandSeesNoDescriptorOrSignalStateOfOurs() throws Exception {
    String look = "sh -c 'ls /proc/self/fd; grep -E \"SigBlk|SigIgn\" /proc/self/status'";

    assertEquals(
        shell(scratch, "trap '' USR1; " + look),
        shell(scratch, "trap '' USR1; $IW run -- " + look));
  }

  @Test
  void deathByASignalIsPassedOnAsThatSignal() throws Exception {
    Product.Result result =
        shell(
            scratch,
            "python3 -c \"import os, subprocess; print(subprocess.call([os.environ['IW'], 'run', '--', 'sh', '-c', 'kill -USR2 \\$\\$']))\"");

    assertEquals("-12\n", result.out());
  }

  @Test
  void aSignalToTheLauncherReachesTheCommand() throws Exception {
    try (Product.Running running =
        Product.start(
            scratch,
            Map.of(),
            List.of(
                Product.LAUNCHER,
                "run",
                "--",
                "sh",
                "-c",
                "trap 'echo caught; exit 9' TERM; echo ready; while :; do sleep 0.1; done"))) {
      Product.await("it is ready", () -> running.out().contains("ready"));
      running.process().destroy();

      assertEquals(new Product.Result(9, "ready\ncaught\n", ""), running.finish());
    }
  }

  @Test
  void controlCOnTheTerminalReachesTheCommandOnce() throws Exception {
    Files.writeString(
        scratch.resolve("terminal.py"),
        """
        import os, pty, sys
        COUNT = '''
        import signal, sys, time
        seen = []
        signal.signal(signal.SIGINT, lambda *_: seen.append(1))
        print("ready", sys.stdin.isatty(), flush=True)
        while not seen: time.sleep(0.01)
        time.sleep(0.5)
        print("interrupts", len(seen))
        '''
        pid, terminal = pty.fork()
        if pid == 0:
            os.execv(os.environ["IW"], ["initwatch", "run", "--", sys.executable, "-c", COUNT])
        text = b""
        for awaited, key in ((b"ready True", b"\\x03"), (b"interrupts 1", b"")):
            while awaited not in text:
                text += os.read(terminal, 100)
            os.write(terminal, key)
        print(os.waitpid(pid, 0)[1])
        """);

    assertEquals(new Product.Result(0, "0\n", ""), shell(scratch, "python3 terminal.py"));
  }

  @Test
  void theUsersPreloadsAndJavaOptionsReachTheCommandButNotTheWatcher() throws Exception {
    Files.writeString(
        scratch.resolve("mark.c"),
        "#include <unistd.h>\n__attribute__((constructor)) static void mark(void) { write(2, \"mark\\n\", 5); }");

    Product.Result result =
        shell(
            scratch,
            "gcc -w -shared -fPIC mark.c -o mark.so && LD_PRELOAD=$PWD/mark.so JAVA_TOOL_OPTIONS=-XX:+NoSuchOption $IW run --json report.json -- printenv LD_PRELOAD JAVA_TOOL_OPTIONS");

    assertEquals("mark\n", result.err());
    assertContains(result.out(), "/mark.so:", "-XX:+NoSuchOption");
    assertEquals("clean", Product.json(scratch.resolve("report.json")).get("verdict").asText());
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      value = {
        "run                                  | 125 | no command given",
        "run --fail-on sometimes -- touch ran | 125 | --fail-on takes deadlock, hazard or never",
        "run --timeout soon -- touch ran      | 125 | --timeout takes a duration",
        "run --json -- touch ran              | 125 | --json needs a value",
        "run --colour -- touch ran            | 125 | run has no option --colour",
        "record -- touch ran                  | 125 | record needs --log DIR",
        "run -- no-such-command               | 127 | no-such-command: command not found",
        "run -- /etc/passwd                   | 126 | cannot run /etc/passwd",
        "analyze nowhere                      | 125 | no log at nowhere",
        "timeline .                           | 125 | no log at .",
        "explain everything                   | 125 | there is no rule everything",
        "attach 2147483647                    | 125 | there is no process",
        "path nothing                         | 125 | path takes agent or shim",
        "frobnicate                           | 125 | frobnicate",
      })
  void aMistakeGetsOneMessageAndRunsNothing(String arguments, int status, String message)
      throws Exception {
    Product.Result result = shell(scratch, "$IW " + arguments);

    assertEquals(status, result.status(), result.toString());
    assertEquals(1, result.err().lines().count(), result.toString());
    assertContains(result.err(), message);
    assertFalse(Files.exists(scratch.resolve("ran")));
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource({
    "gcc -static, statically linked",
    "gcc -static-pie, statically linked",
    "gcc -m32, 32-bit",
    "musl-gcc, musl"
  })
  void aProgramThatCannotBeWatchedIsRefusedOrRunUnharmedAndNamed(String compiler, String reason)
      throws Exception {
    Files.writeString(scratch.resolve("odd.c"), "int main(void) { return 7; }");
    assertEquals(0, shell(scratch, compiler + " odd.c -o odd").status());

    Product.Result direct = shell(scratch, "$IW run -- ./odd");
    Product.Result asChild =
        shell(scratch, "$IW run --json report.json -- sh -c './odd 2>&1; echo $?'");

    assertEquals(125, direct.status());
    assertContains(direct.err(), "cannot watch ./odd", reason);
    assertEquals(new Product.Result(0, "7\n", ""), asChild);
    assertContains(
        Product.json(scratch.resolve("report.json")).get("gaps").toString(),
        "odd was not watched",
        reason);
    assertFalse(Product.json(scratch.resolve("report.json")).get("complete").asBoolean());
  }

  @Test
  void aProgramThatChangesItsUserIsRefused() throws Exception {
    // Root can give a file away; anyone else finds one that is root's.
    Product.Result result =
        shell(
            scratch,
            "cp /bin/true other; chown 65534 other && chmod u+s other || ln -sf /usr/bin/su other; $IW run -- ./other");

    assertEquals(125, result.status());
    assertContains(result.err(), "setuid");
  }

  @Test
  void aProgramBuiltWithAddressSanitizerStillStarts() throws Exception {
    Files.writeString(scratch.resolve("checked.c"), "int main(void) { return 7; }");

    assertEquals(
        new Product.Result(7, "", ""),
        shell(
            scratch,
            "gcc -fsanitize=address checked.c -o checked && ASAN_OPTIONS=detect_leaks=0 $IW run -- ./checked"));
  }

  @Test
  void theDemoCatchesItsLivelock() throws Exception {
    Product.Result result = Product.initwatch(scratch, "demo");

    assertEquals(0, result.status(), result.toString());
    assertContains(
        result.out(), "DEADLOCK init-reentry", "break the cycle here", "OMP_TOOL=disabled");
  }

  @Test
  void helpVersionPathAndExplainAnswer() throws Exception {
    assertContains(
        shell(
                scratch,
                "$IW --help; $IW run --help; $IW --version; ls $($IW path shim); $IW explain init-reentry")
            .out(),
        "timeline",
        "--on-deadlock",
        "initwatch 0.",
        "libinitwatch.so",
        "RTLD_NOLOAD");
  }
}
