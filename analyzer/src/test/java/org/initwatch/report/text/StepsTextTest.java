package org.initwatch.report.text;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.Collectors;
import org.initwatch.event.Frame;
import org.initwatch.event.Language;
import org.initwatch.event.Resource;
import org.initwatch.finding.Act;
import org.initwatch.finding.Finding;
import org.initwatch.finding.Step;
import org.initwatch.finding.Subject;
import org.initwatch.policy.Examples;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StepsTextTest {
  private static final String PACKAGE = "com.example.platform.persistence.";
  private static final String NESTED =
      PACKAGE + "AbstractTransactionalRepositoryFactoryBean$ConnectionPool$SettingsHolder";
  private static final int SECOND_COLUMN = 52;
  private static final Act WAITS = Act.of(Act.Verb.WAITS, Resource.MUTEX, "m");

  private static Step step(int thread, Step.Role role, String subject) {
    return Step.of(thread, role, new Subject.Code(subject), WAITS);
  }

  private static Finding.Actor inClass(int tid, String threadName, String className) {
    Frame frame = new Frame(Language.JAVA, 0, className, 0, 0, "run", "", "", 0);
    return new Finding.Actor(tid, threadName, WAITS, List.of(frame));
  }

  private static Finding cycle(String threadName, String first, String second) {
    return Examples.DEADLOCK.retold(
        Examples.DEADLOCK.advice(),
        List.of(inClass(7, threadName, first), inClass(8, "other", second)),
        List.of(step(0, Step.Role.WAITS, first), step(1, Step.Role.WAITS, second)));
  }

  private static void assertInColumns(List<String> lines) {
    for (String line : lines.stream().map(String::stripTrailing).toList()) {
      boolean crossesGutter =
          line.length() >= SECOND_COLUMN && !line.startsWith("  ", SECOND_COLUMN - 2);
      assertFalse(crossesGutter || line.length() > 100, String.join("\n", lines));
    }
  }

  private static String firstColumnJoined(List<String> lines) {
    return lines.stream()
        .map(line -> line.substring(0, Math.min(line.length(), SECOND_COLUMN)).strip())
        .collect(Collectors.joining());
  }

  @Test
  void aLongNestedClassGoesByItsInnermostNameAndIsWholeInItsStack() {
    Finding finding = cycle("main", NESTED, PACKAGE + "Main");

    assertEquals(
        "  ...$SettingsHolder: waits for mutex m", StepsText.ofSeveralThreads(finding).get(2));
    assertTrue(TextReport.of(finding, Examples.analysis(finding)).contains(NESTED + ".run"));
  }

  @Test
  void classesThatWouldReadAlikeKeepTheirOuterClasses() {
    String other = NESTED.replace("Abstract", "Concrete");
    List<String> lines = StepsText.ofSeveralThreads(cycle("main", NESTED, other));

    assertInColumns(lines);
    assertTrue(firstColumnJoined(lines).contains(NESTED.substring(PACKAGE.length())));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "AbstractTransactionalRepositoryFactoryBeanDefinitionRegistryPostProcessorSupport",
        "libvendor_accelerated_linear_algebra_kernels_for_sparse_matrices_avx512_lp64",
        "vendor::runtime::detail::scheduling::WorkStealingThreadPoolExecutor::Worker::run",
        "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
      })
  void anyLongNameStaysInItsColumnAndLosesNothing(String name) {
    for (Finding finding : List.of(cycle("main", name, name), cycle(name, "Main", "Main"))) {
      List<String> lines = StepsText.ofSeveralThreads(finding);

      assertInColumns(lines);
      assertTrue(firstColumnJoined(lines).contains(name), String.join("\n", lines));
      assertEquals(SECOND_COLUMN, lines.get(0).indexOf("Thread \"other\""));
    }
  }

  @Test
  void anOrdinaryNameStaysWhole() {
    String name = "AbstractTransactionalRepository$ConnectionSettings";

    assertEquals("  " + name + ":", StepsText.ofSeveralThreads(cycle("main", name, "Main")).get(2));
  }

  @Test
  void onOneThreadALongSubjectGetsARowOfItsOwnInsideTheLoop() {
    List<Step> steps =
        List.of(
            step(0, Step.Role.CALLS, "libapp.so"),
            step(0, Step.Role.HOLDS, NESTED),
            step(0, Step.Role.WAITS, NESTED));

    assertEquals(
        List.of(
            "      libapp.so    waits for mutex m",
            " +->  " + NESTED,
            " |                 waits for mutex m",
            " +--  " + NESTED,
            "                   waits for mutex m"),
        StepsText.ofOneThread(steps, true));
  }
}
