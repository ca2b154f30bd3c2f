package org.initwatch.watch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChildListsTest {
  private long micros;
  private List<Integer> children = List.of();

  private ChildLists taking(long microsEach) {
    return new ChildLists(
        pid -> {
          micros += microsEach;
          return children;
        },
        () -> 1_000 * micros);
  }

  @ParameterizedTest(name = "{0} µs to read, asked again after {1} ms")
  @CsvSource({"20, 0, 1", "2000, 1500, 0", "2000, 2500, 1", "900000, 5000, 1"})
  void onlyAListThatWasSlowIsKeptAndNotForLong(long took, long millis, int found) {
    ChildLists lists = taking(took);
    lists.of(7);
    micros += 1_000 * millis;
    children = List.of(8);
    assertEquals(found, lists.of(7).size());
  }

  @Test
  void aForgottenListIsReadAgain() {
    ChildLists lists = taking(2_000);
    lists.of(7);
    lists.forget();
    children = List.of(8);
    assertEquals(List.of(8), lists.of(7));
  }

  @Test
  void aChildThatHasGoneIsNeverListed() {
    ChildLists lists = taking(2_000);
    children = List.of(8);
    lists.of(7);
    children = List.of();
    assertEquals(List.of(), lists.of(7));
  }
}
