package org.initwatch.it.trust;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** CPython's regression tests, a module to a unit. */
final class CPython implements Source {
  // Slowest first. None of them goes beyond the loopback interface.
  private static final String MODULES =
      """
      multiprocessing_spawn concurrent_futures multiprocessing_forkserver multiprocessing_fork
      signal subprocess io asyncio.test_subprocess asyncio.test_tasks threading eintr faulthandler
      multiprocessing_main_handling selectors weakref queue poll select epoll cmd_line
      cmd_line_script interpreters _xxsubinterpreters thread threadsignals threading_local
      threadedtempfile fork1 wait3 wait4 os posix fcntl ioctl pty openpty popen pipes mmap resource
      file_eintr largefile fileio tempfile shutil ctypes import importlib imp zipimport atexit gc
      finalization sys tracemalloc audit context sched functools hashlib zlib bz2 lzma decimal
      mailbox dbm_dumb asyncio.test_unix_events asyncio.test_threads asyncio.test_locks
      asyncio.test_queues asyncio.test_futures asyncio.test_runners asyncio.test_waitfor
      """;
  private static final String SAMPLE =
      "threadsignals wait4 ctypes thread threading_local fcntl posix";
  private static final String RESULTS = "results.xml";
  // Not parsed as XML: a failure's text may hold characters that XML forbids.
  private static final Pattern CASE =
      Pattern.compile(
          "<testcase name=\"([^\"]*)\"[^>]*>(?:<system-(?:out|err)[^>]*>|</system-(?:out|err)>|[^<]++)*+(?:<(skipped|failure|error))?");

  @Override
  public String name() {
    return "cpython";
  }

  @Override
  public List<Unit> units(Path folder) {
    return modules(MODULES);
  }

  @Override
  public List<Unit> sample(Path folder) {
    return modules(SAMPLE);
  }

  @Override
  public int unitsPerCore() {
    return 3;
  }

  @Override
  public Duration limit() {
    return Duration.ofMinutes(10);
  }

  private static List<Unit> modules(String names) {
    return Stream.of(names.strip().split("\\s+")).map(name -> module("test_" + name)).toList();
  }

  // The system's Python, by its path: the package of tests belongs to that one.
  private static Unit module(String name) {
    return Unit.program(name, "/usr/bin/python3", "-m", "test", "--junit-xml", RESULTS, name)
        .ignoring("(?m)^\\S+ passed in .*\\n") // Only a module that takes over 30 s says so.
        .ignoring(
            "(?m)^\\d+:\\d\\d:\\d\\d (load avg: [\\d.]+ )?|^Total duration: .*| in \\d+.* (sec|ms|min)$")
        .withTests((out, folder) -> results(folder.resolve(RESULTS)));
  }

  private static Map<String, String> results(Path file) throws IOException {
    Map<String, String> results = new TreeMap<>();
    Matcher test = CASE.matcher(Files.exists(file) ? Files.readString(file, ISO_8859_1) : "");
    while (test.find()) {
      String result =
          test.group(2) == null
              ? Observation.PASSED
              : test.group(2).equals("skipped") ? Observation.SKIPPED : Observation.FAILED;
      // Some modules run one test several times; the first that does not pass stands.
      results.merge(
          test.group(1), result, (old, next) -> old.equals(Observation.PASSED) ? next : old);
    }
    return results;
  }
}
