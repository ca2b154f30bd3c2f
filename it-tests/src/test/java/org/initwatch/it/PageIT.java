package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The HTML pages of three runs in one headless Chromium, and the trace of the first. */
@Execution(ExecutionMode.SAME_THREAD)
class PageIT {
  private static final String ODD_NAME = "<img src=x><!--<script>&amp;{{script}}.so";
  private static final String SCRIPT = "./main lucky\n\t./crash || echo \"it's  over\"";
  private static final int DESKTOP = 1200;
  private static final int PHONE = 390;
  private static final int TIME_LIMIT_SECONDS = 2;

  @TempDir static Path folder;
  private static Browser browser;

  // A livelock; a crash after a hazard; and a job that stalls, of ranks that wait, hang and finish.
  @BeforeAll
  static void writeThePages() throws Exception {
    browser = new Browser(folder.resolve("profile"));
    Samples.inversion(folder);
    Samples.build(
        "page",
        folder,
        """
        gcc -shared -fPIC "$SRC/barrier.c" -o libmpi.so.40
        gcc -g "$SRC/rank.c" -o rank -L. -l:libmpi.so.40 -Wl,-rpath,'$ORIGIN'
        gcc -g -shared -fPIC "$SRC/crash.c" -o libcrash.so
        gcc -g -shared -fPIC "$SRC/early.c" -o libearly.so
        gcc -pthread "$SRC/../inversion/main.c" -o crash -L. -Wl,-rpath,'$ORIGIN' \\
            -l:libledger.so.1 -Wl,--no-as-needed -lcrash -learly
        """);
    Product.Result runs =
        Product.execute(
            folder,
            Map.of(
                "IW",
                Product.LAUNCHER,
                "DEMO",
                Product.HOME + "/lib/demo",
                "ODD",
                ODD_NAME,
                "SCRIPT",
                SCRIPT,
                "LIMIT",
                TIME_LIMIT_SECONDS + "s"),
            List.of(
                "bash",
                "-c",
                """
                cp -R "$DEMO" demo && mv demo/libbinding.so "demo/$ODD"
                $IW run --log log --html livelock.html --trace trace.json -- \\
                    demo/app "demo/$ODD" '</script></pre><img src=y>' & livelock=$!
                $IW run --log log --html job.html --timeout $LIMIT -- \\
                    sh -c 'for n in 0 1 2 3; do RANK=$n ./rank & done; wait' & job=$!
                $IW run --log log --html crash.html -- sh -c "$SCRIPT" >&2; echo $?
                wait $livelock; echo $?
                wait $job; echo $?
                """));
    assertEquals("66\n66\n124\n", runs.out(), runs.toString());
    browser.start(Files.readString(Samples.SOURCES.resolve("page/reader.js")));
  }

  @AfterEach
  void noScriptHasFailed() throws Exception {
    assertEquals(List.of(), Product.texts(browser.value("window.reader?.errors ?? []")));
  }

  @AfterAll
  static void endTheBrowser() throws Exception {
    browser.end();
  }

  private static void open(String page, int width) throws Exception {
    browser.open(folder.resolve(page + ".html"), width);
  }

  private static double secondsShown() throws Exception {
    return browser.value("reader.secondsShown()").asDouble();
  }

  /** Where the links of these threads or steps lead, each of which must then be on the screen. */
  private static List<JsonNode> follow(String selector) throws Exception {
    List<JsonNode> visits =
        browser.value("reader.followLinks('" + selector + "')").valueStream().toList();
    visits.forEach(visit -> assertTrue(visit.get("isOnScreen").asBoolean(), visit.toString()));
    return visits;
  }

  private static void assertLeadsTo(JsonNode visit, String frame, String bar) {
    assertContains(visit.get("frame").asText(), frame);
    assertContains(visit.get("bar").asText(), bar);
  }

  private static void assertLacks(String text, String part) {
    assertFalse(text.contains(part), "\"" + part + "\" is in:\n" + text);
  }

  @Test
  void showsTheVerdictTheCycleAndTheFixWithNamesAsText() throws Exception {
    open("livelock", DESKTOP);
    assertContains(
        browser.text("article"),
        "init-reentry",
        "break the cycle here",
        "OMP_TOOL=disabled",
        ODD_NAME);
    assertEquals(5, browser.count(".step.cycle"));
    assertEquals(5, browser.count("path.cycle"));
    assertContains(browser.text("#command"), "</script></pre><img src=y>");
    assertContains(browser.value("byId('bug-report').textContent").asText(), ODD_NAME);
    assertEquals(0, browser.count("img, [src], [href]:not([href^='data:'], [href^='#'])"));

    String scheme = "getComputedStyle(document.documentElement).colorScheme";
    assertEquals("dark", browser.value(scheme).asText());
    browser.click("#theme");
    assertEquals("light", browser.value(scheme).asText());
  }

  @Test
  void eachStepLeadsToItsFrameAndItsBar() throws Exception {
    open("livelock", DESKTOP);
    List<JsonNode> steps = follow(".step");
    assertEquals(7, steps.size());
    assertLeadsTo(steps.get(0), "import_framework", ODD_NAME);
    assertLeadsTo(steps.get(1), "blas_init in libblas.so", "libblas.so constructor");
    assertLeadsTo(steps.get(4), "ompt_start_tool", "dlopen(\"libframework.so\")");
    assertLeadsTo(steps.get(5), "blas_init in liblapack.so", "liblapack.so constructor");
    assertLeadsTo(steps.get(6), "omp_get_num_places", "spins on its init lock");
    assertNotEquals(steps.get(2).get("frame"), steps.get(6).get("frame"));
  }

  @Test
  void theThreadsOfACrashAndOfAHazardHaveBothLinks() throws Exception {
    open("crash", DESKTOP);
    List<JsonNode> threads = follow(".thread");
    assertEquals(3, threads.size());
    assertContains(threads.get(0).get("stack").asText(), "descend in libcrash.so");
    assertContains(threads.get(0).get("bar").asText(), "got SIGSEGV");
    assertContains(
        threads.get(1).get("stack").asText() + threads.get(2).get("stack").asText(),
        "transfer in libledger",
        "audit in libledger");
    for (JsonNode thread : threads.subList(1, 3)) {
      String title = thread.get("from").asText().replace(" stack timeline", "");
      assertContains(thread.get("stack").asText(), title);
      assertContains(thread.get("bar").asText(), title + ": would wait for mutex");
    }
  }

  @Test
  void aTallStackIsNotCutOff() throws Exception {
    open("crash", PHONE);
    assertTrue(browser.count(".frames li") > 60);
    assertFalse(
        browser
            .value(
                "reader.all('#stacks, .stack, .frames')"
                    + ".some(node => node.scrollHeight > node.clientHeight + 1)")
            .asBoolean());
    assertLeadsTo(
        follow("article:first-child .step").get(0), "call_early", "libearly.so constructor");
  }

  @Test
  void aCrashHasNoCycleToBreakAndSaysThatNoWorkaroundIsKnown() throws Exception {
    open("crash", DESKTOP);
    String crash = browser.text("article:first-child");
    assertContains(crash, "load-crash", "fix this", "No workaround is known.");
    assertLacks(crash, "break the cycle");
  }

  @Test
  void aStallsWaitIsDrawnToItsEnd() throws Exception {
    open("job", DESKTOP);
    assertTrue(browser.value("timeline.to >= recorded.processes[0].end").asBoolean());
    assertLeadsTo(follow(".step").get(0), "solve in rank", "sleeps in");
    assertContains(browser.text("#pointed"), "never finished");
    assertTrue(browser.value("reader.isDrawnAtRightEdge('--wait')").asBoolean());
  }

  @Test
  void aJobSumsUpItsRanksAndShowsOneAtATime() throws Exception {
    open("job", DESKTOP);
    assertContains(browser.text(".job h2"), "4 ranks: 1 hung, 2 waiting, 1 finished");
    assertContains(browser.text(".job .waiting"), "0 2 in MPI_Barrier");
    browser.click(".step a");
    browser.await("byId('pointed').textContent !== ''");

    browser.click(".waiting .rank");
    assertShowsRank(0, "MPI_Barrier", "solve");
    assertEquals("", browser.text("#pointed"));
    browser.value(
        "byId('process').selectedIndex = 3, byId('process').dispatchEvent(new Event('change'))");
    assertShowsRank(3, "libabsent.so", "MPI_Barrier");

    browser.value("history.back()");
    assertShowsRank(0, "MPI_Barrier", "libabsent.so");
    browser.value("history.back()");
    assertShowsRank(1, "solve", "MPI_Barrier");
    assertContains(browser.text("#pointed"), "sleeps in");
  }

  private static void assertShowsRank(int rank, String own, String others) throws Exception {
    browser.await("byId('library-count').textContent.includes('rank " + rank + ":')");
    String title = browser.value("byId('process').selectedOptions[0].text").asText();
    assertContains(title, "rank " + rank + ":");
    assertContains(browser.text("#stack-count"), title);
    assertEquals(Integer.toString(rank), browser.text(".rank[aria-current=true]"));
    assertContains(title, "(pid " + browser.value("timeline.lanes[0].tid") + " ");
    assertContains(browser.text("#details"), own);
    assertLacks(browser.text("#details"), others);
  }

  @Test
  void searchCoversEveryProcessAndLoadsThatFailed() throws Exception {
    open("job", DESKTOP);
    browser.type("#search", "MPI_BARRIER");
    assertContains(browser.text("#stacks"), "rank 0:", "rank 2:");
    assertLacks(browser.text("#stacks"), "solve");
    browser.type("#search", "libabsent");
    assertContains(browser.text("#libraries"), "FAILED", "dlopen by rank", "rank 3:");
    browser.type("#search", "libmpi");
    assertEquals(4, browser.count("#libraries tr"));
    assertContains(browser.text("#libraries"), "linked by rank");
  }

  @Test
  void searchFindsALoadThatIsPending() throws Exception {
    open("livelock", DESKTOP);
    browser.type("#search", "pending");
    assertContains(
        browser.text("#libraries"), "dlopen by libprofiler-sdk.so", "linked by libframework.so");
    assertLacks(browser.text("#libraries"), "libc.so.6");
  }

  @Test
  void oneButtonCopiesABugReport() throws Exception {
    open("crash", DESKTOP);
    browser.click("#copy");
    browser.await("byId('copied').textContent.startsWith('Copied')");
    String copied = browser.value("navigator.clipboard.readText()").asText();
    assertContains(
        copied,
        "initwatch: CRASH load-crash",
        "Command   sh -c '" + SCRIPT.replace("'", "'\\''") + "'\n",
        "/libcrash.so, build id ",
        "\nglibc     2.",
        "\nKernel    Linux " + System.getProperty("os.version") + "\n",
        Product.initwatch(folder, "--version").out());
  }

  @Test
  void whereThereIsNoClipboardTheButtonCopiesASelection() throws Exception {
    open("livelock", DESKTOP);
    browser.value("navigator.clipboard.writeText = () => Promise.reject(new Error()), 0");
    browser.click("#copy");
    browser.await("byId('copied').textContent.startsWith('Copied')");
    assertContains(browser.value("navigator.clipboard.readText()").asText(), "Command   demo/app");
  }

  @Test
  void selectedWordsStayApart() throws Exception {
    open("livelock", DESKTOP);
    assertContains(
        browser
            .value("getSelection().selectAllChildren(byId('findings')), getSelection().toString()")
            .asText(),
        "libblas.so constructor calls omp_get_num_places");
  }

  @Test
  void barsCanBeChosenByKeyboard() throws Exception {
    open("livelock", DESKTOP);
    String picture = browser.value("byId('canvas').toDataURL()").asText();
    browser.value("byId('lanes').focus()");
    browser.press("End");
    assertContains(browser.text("#pointed"), "spins on its init lock");
    assertNotEquals(picture, browser.value("byId('canvas').toDataURL()").asText());
    browser.press("ArrowUp", "ArrowUp", "ArrowDown");
    assertContains(browser.text("#pointed"), "liblapack.so constructor");
    double before = secondsShown();
    browser.press("Enter");
    assertTrue(secondsShown() < before);
  }

  @Test
  void aClickOnAnUnfinishedRowZoomsIn() throws Exception {
    open("livelock", DESKTOP);
    double first = secondsShown();
    for (String row : List.of("#slowest tr:nth-child(1)", "#slowest tr:nth-child(2)")) {
      assertContains(browser.text(row), "never finished");
      browser.click(row + " a");
      browser.await("byId('pointed').textContent.includes('" + browser.text(row + " a") + "')");
      assertTrue(secondsShown() < first);
    }
  }

  @Test
  void onAPhoneNamesStayWholeAndTwoFingersZoom() throws Exception {
    open("crash", PHONE);
    assertEquals(PHONE, browser.value("document.documentElement.scrollWidth").asInt());
    assertEquals(List.of(), Product.texts(browser.value("reader.wrapped('td.name > a, .step b')")));
    assertFalse(
        browser
            .value(
                "reader.all('.drawing, .scrolls').some(box => box.scrollWidth > box.clientWidth)")
            .asBoolean());

    double before = secondsShown();
    browser.spreadFingers(browser.middleOf("#canvas"));
    browser.await("reader.secondsShown() < " + before / 3);
  }

  @Test
  void theTraceNestsEachStepOfTheCycleInTheOneBefore() throws Exception {
    JsonNode events = Product.json(folder.resolve("trace.json")).get("traceEvents");
    List<JsonNode> open =
        events.valueStream().filter(event -> event.at("/args/unfinished").asBoolean()).toList();
    assertEquals(
        List.of("dlopen", "constructor", "ompt_start", "dlopen", "constructor"),
        open.stream().map(event -> event.get("cat").asText()).toList());
    assertContains(open.get(0).get("name").asText(), ODD_NAME);
    for (int i = 1; i < open.size(); i++) {
      assertTrue(open.get(i).get("ts").asDouble() >= open.get(i - 1).get("ts").asDouble());
      assertEquals(endOf(open.get(i - 1)), endOf(open.get(i)), 0.001);
    }
    assertContains(events.findValuesAsText("name").toString(), "DEADLOCK init-reentry");
  }

  private static double endOf(JsonNode event) {
    return event.get("ts").asDouble() + event.get("dur").asDouble();
  }
}
