package org.initwatch.store.journal;

import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.initwatch.NativeHeaders;
import org.initwatch.event.Activity;
import org.initwatch.event.Loss;
import org.initwatch.event.Outcome;
import org.initwatch.event.ResourceCodes;
import org.initwatch.event.Trait;
import org.junit.jupiter.api.Test;

class JournalFormatTest {
  private final Map<String, Number> expected = new TreeMap<>();

  @Test
  void cAndJavaAgreeOnTheLayout() throws Exception {
    expected.put("JOURNAL_MAGIC", JournalFormat.MAGIC);
    expected.put("JOURNAL_TAG_FACTOR", JournalFormat.TAG_FACTOR);
    expected.put("JOURNAL_VERSION", JournalFormat.VERSION);
    expected.put("JOURNAL_DATA_OFFSET", JournalFormat.DATA_OFFSET);
    expected.put("JOURNAL_CAPACITY", JournalFormat.CAPACITY);
    expected.put("JOURNAL_FIRST_SIZE", JournalFormat.FIRST_SIZE);
    expected.put("JOURNAL_RECORD_LIMIT", JournalFormat.RECORD_LIMIT);
    expected.put("COMMIT_LENGTH_SHIFT", JournalFormat.LENGTH_SHIFT);
    expected.put("COMMIT_CHECKSUM_SHIFT", JournalFormat.CHECKSUM_SHIFT);
    expected.put("COMMIT_TAG_SHIFT", JournalFormat.TAG_SHIFT);
    expected.put("sizeof(struct journal_header) <= JOURNAL_DATA_OFFSET", 1);
    for (JournalFormat.Field field : JournalFormat.Field.values()) {
      expected.put(
          "offsetof(struct journal_header, " + field.name().toLowerCase(Locale.ROOT) + ")",
          field.offset);
    }
    expected.put("offsetof(struct journal_record, time)", JournalFormat.TIME_OFFSET);
    expected.put("offsetof(struct journal_record, pid)", JournalFormat.PID_OFFSET);
    expected.put("offsetof(struct journal_record, tid)", JournalFormat.TID_OFFSET);
    expected.put("offsetof(struct journal_record, value_count)", JournalFormat.VALUE_COUNT_OFFSET);
    expected.put("offsetof(struct journal_record, text_bytes)", JournalFormat.TEXT_BYTES_OFFSET);
    expected.put("offsetof(struct journal_record, values)", JournalFormat.RECORD_HEADER);
    NativeHeaders.assertAgree(expected);
  }

  @Test
  void cAndJavaAgreeOnEveryKindAndConstant() throws Exception {
    List<String> kinds = new ArrayList<>(List.of("UNFINISHED"));
    for (Class<?> kind : PositionalEvents.kinds()) {
      kinds.add(kind.getSimpleName().replaceAll("\\B([A-Z])", "_$1").toUpperCase(Locale.ROOT));
    }
    expectPositions("KIND_", kinds);
    expected.put("KIND_UNFINISHED", JournalFormat.KIND_UNFINISHED);
    expected.put("KIND_PADDING", JournalFormat.KIND_PADDING);
    expectPositions("ACTIVITY_", List.of(Activity.values()));
    expectPositions("OUTCOME_", List.of(Outcome.values()));
    expectPositions("LOSS_", List.of(Loss.values()));
    expectPositions("RESOURCE_", ResourceCodes.ALL);
    for (String name : NativeHeaders.namesAfter("TRAIT_")) {
      expected.put("TRAIT_" + name, Trait.valueOf(name).bit());
    }
    NativeHeaders.assertAgree(expected);
  }

  @Test
  void aDisagreementIsNoticed() {
    assertThrows(
        AssertionError.class, () -> NativeHeaders.assertAgree(Map.of("JOURNAL_DATA_OFFSET", 1)));
  }

  private void expectPositions(String prefix, List<?> constants) throws IOException {
    List<String> names = constants.stream().map(Object::toString).toList();
    for (String name : NativeHeaders.namesAfter(prefix)) {
      expected.put(prefix + name, names.indexOf(name));
    }
  }
}
