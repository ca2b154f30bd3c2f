package org.initwatch.agent.record;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TestsTest {
  @ParameterizedTest
  @CsvSource({
    "'Descriptor: [engine:junit-jupiter]', ''",
    "'Descriptor: [engine:junit-jupiter]/[class:a.B]', a.B",
    "'Descriptor: [engine:junit-jupiter]/[class:a.B]/[method:c(int)]', a.B.c",
    "'[engine:junit-jupiter]/[class:a.B]/[nested-class:C]/[method:d()]', a.B$C.d",
    "'[engine:e]/[class:a.B]/[test-template:c(int)]/[test-template-invocation:#2]', a.B.c[2]",
    "'[engine:suite]/[suite:a.All]/[engine:junit-jupiter]/[class:a.B]', a.B",
    "'no [ id', ''"
  })
  void namesATestAfterItsUniqueId(String descriptor, String name) {
    assertEquals(name, Tests.name(descriptor));
  }
}
