package org.initwatch.report.html;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import org.initwatch.analysis.Analysis;
import org.initwatch.event.Activity;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Outcome;
import org.initwatch.model.Run;
import org.initwatch.model.RunBuilder;
import org.initwatch.policy.Examples;
import org.initwatch.report.text.Colours;
import org.initwatch.report.text.TextReport;
import org.junit.jupiter.api.Test;

class PresentationTest {

  /** A process that finishes this many loads, and then stays in one. */
  private static Run loading(String host, long epochMillis, int loads) {
    RunBuilder log = new RunBuilder();
    log.accept(
        new Entry(0, 7, 7, new Event.RunStart(epochMillis, host, "", "", List.of(), List.of())));
    for (int i = 0; i < loads; i++) {
      log.accept(new Entry(0, 7, 7, new Event.Begin(Activity.DLOPEN, 8, 0, 0, 0, "libok.so")));
      log.accept(new Entry(0, 7, 7, new Event.End(Activity.DLOPEN, 8, Outcome.SUCCEEDED, 0)));
    }
    log.accept(new Entry(0, 7, 7, new Event.Begin(Activity.DLOPEN, 8, 0, 0, 0, "libstuck.so")));
    return log.run();
  }

  @Test
  void colourAddsNothingButColour() {
    String plain = TextReport.of(Examples.analysis(Examples.DEADLOCK), List.of());
    assertNotEquals(plain, Colours.paint(plain));
    assertEquals(plain, Colours.paint(plain).replaceAll("\033\\[[\\d;]+m", ""));
  }

  @Test
  void inATraceHostsThatShareAPidStayApartAndFollowTheWallClock() throws Exception {
    Analysis analysis = Analysis.of(List.of(loading("a", 5000, 0), loading("b", 5002, 0)));
    List<JsonNode> loads = new ObjectMapper().readTree(TraceReport.of(analysis)).findParents("dur");
    assertNotEquals(loads.get(0).get("pid"), loads.get(1).get("pid"));
    assertEquals(2000, loads.get(1).get("ts").asInt() - loads.get(0).get("ts").asInt());
  }

  @Test
  void aPageThatIsFullCountsWhatItLeavesOutAndKeepsWhatHung() throws Exception {
    Analysis analysis = Analysis.of(List.of(loading("a", 0, HtmlHistory.ROW_LIMIT + 5)));
    String history = HtmlHistory.of(analysis, new Sheets(analysis));
    assertTrue(history.contains("libstuck.so"));
    assertTrue(history.endsWith("\"omittedRows\":5}"));
  }
}
