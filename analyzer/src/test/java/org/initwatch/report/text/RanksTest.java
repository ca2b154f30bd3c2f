package org.initwatch.report.text;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;

class RanksTest {
  @Test
  void ranksAreWrittenAsRanges() {
    assertEquals("rank 2", Ranks.describe(List.of(2, 2)));
    assertEquals("ranks 0-3, 5, 200-201", Ranks.describe(List.of(201, 3, 0, 1, 2, 5, 200)));
  }
}
