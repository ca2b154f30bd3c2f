package org.initwatch.report.inventory;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.initwatch.event.Activity;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Outcome;
import org.initwatch.model.RunBuilder;
import org.junit.jupiter.api.Test;

class OrderDiffTest {
  /** A capital begins a class's initialiser, a dot ends one, and a digit changes the thread. */
  private static Inventory run(String script) {
    RunBuilder builder = new RunBuilder();
    builder.accept(new Entry(0, 1, 1, new Event.ProcessStart(0, 0, 0, 0, "/bin/java")));
    int tid = 1;
    for (int time = 0; time < script.length(); time++) {
      char step = script.charAt(time);
      if (Character.isDigit(step)) {
        tid = step - '0';
      } else {
        Event event =
            step == '.'
                ? new Event.End(Activity.CLASS_INIT, 0, Outcome.SUCCEEDED, 0)
                : new Event.Begin(Activity.CLASS_INIT, 0, 0, 0, 0, String.valueOf(step));
        builder.accept(new Entry(time, 1, tid, event));
      }
    }
    return Inventory.of(List.of(builder.run())).get(0);
  }

  private static List<String> diff(String before, String after) {
    return OrderDiff.of(run(before), run(after)).stream()
        .map(row -> (row.name() + " " + row.text()).replace(".<clinit>", "").strip())
        .toList();
  }

  @Test
  void onlyTheOneThatMovedIsNamed() {
    assertEquals(List.of("~ A now after D"), diff("A.B.C.D.", "B.C.D.A."));
    assertEquals(List.of("~ D now before A"), diff("A.B.C.D.", "D.A.B.C."));
  }

  @Test
  void oneThatNowRunsInsideAnotherIsNamed() {
    assertEquals(List.of("~ B now inside A; was outside any other"), diff("A.B.", "AB.."));
  }

  @Test
  void oneThatCameOrWentMovesNoOther() {
    assertEquals(List.of("- A", "+ C"), diff("A.B.D.", "B.C.D."));
  }

  @Test
  void anotherInterleavingOfThreadsIsNoChange() {
    assertEquals(List.of(), diff("1A.2X.1B.2Y.", "5X.Y.4A.B."));
  }
}
