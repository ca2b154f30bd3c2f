package org.initwatch.prove;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.initwatch.NativeHeaders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlanTest {
  @TempDir Path folder;

  @Test
  void theShimReadsEachFieldWhereItIsWritten() throws Exception {
    Plan.Party party =
        new Plan.Party(new Plan.Claim(11, 12, 13), new Plan.Claim(14, 15, 16), 17, 18, 19, 20);
    new Plan("app", Duration.ofMillis(10), List.of(party), List.of()).write(folder);
    LongBuffer words =
        ByteBuffer.wrap(Files.readAllBytes(folder.resolve("plan")))
            .order(ByteOrder.LITTLE_ENDIAN)
            .asLongBuffer();
    List<Long> written =
        LongStream.range(0, words.limit()).map(at -> words.get((int) at)).boxed().toList();

    Map<String, Number> expected = new HashMap<>();
    Map.ofEntries(
            Map.entry("program", Keys.ofName("app")),
            Map.entry("limit_ms", 10L),
            Map.entry("party_count", 1L),
            Map.entry("parties[0].held.resource", 11L),
            Map.entry("parties[0].held.site", 12L),
            Map.entry("parties[0].held.lock", 13L),
            Map.entry("parties[0].wanted.resource", 14L),
            Map.entry("parties[0].flags", 17L),
            Map.entry("parties[0].passes", 18L),
            Map.entry("parties[0].lineage", 19L),
            Map.entry("parties[0].other_lineage", 20L))
        .forEach(
            (field, value) ->
                expected.put(
                    "__builtin_offsetof(struct plan, " + field + ")",
                    written.indexOf(value) * Long.BYTES));
    expected.put("sizeof(struct party)", Plan.PARTY_BYTES);
    expected.put("PARTY_IS_GATED", Plan.GATED);
    expected.put("PARTY_CLAIMS_LATER", Plan.CLAIMS_LATER);
    NativeHeaders.assertAgree(expected);
  }

  @Test
  void aShellReadsEachWordOfTheCommandBack() throws Exception {
    List<String> words = List.of("plain", "", "two words", "it's", "$HOME*", "line\nbreak\\'");
    String script =
        "printf '%s|' " + words.stream().map(Suspect::quoted).collect(Collectors.joining(" "));

    assertEquals(1, script.lines().count());
    assertEquals(
        String.join("|", words) + "|",
        new String(
            new ProcessBuilder("bash", "-c", script).start().getInputStream().readAllBytes(),
            StandardCharsets.UTF_8));
  }
}
