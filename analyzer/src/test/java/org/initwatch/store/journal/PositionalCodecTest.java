package org.initwatch.store.journal;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.initwatch.event.Background;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Printable;
import org.initwatch.event.RandomEvents;
import org.initwatch.store.MalformedEventException;
import org.initwatch.store.RecentTexts;
import org.initwatch.store.RecordLayout;
import org.junit.jupiter.api.Test;

class PositionalCodecTest {
  @Test
  void everyFieldOfALayoutStillExists() {
    for (Class<?> kind : PositionalEvents.kinds()) {
      int[] fields = PositionalLayouts.fieldsOf(RecordLayout.of(kind));
      assertTrue(Arrays.stream(fields).allMatch(field -> field >= 0), kind.getName());
    }
  }

  @Property(seed = "1", tries = 2000)
  void anEventComesBackAsItWent(@ForAll Random random) {
    RawEvent raw = PositionalEvents.encode(RandomEvents.entry(random, PositionalEvents.kinds()));
    RawEvent again = PositionalEvents.encode(PositionalCodec.decode(raw));
    assertArrayEquals(raw.values(), again.values());
    assertArrayEquals(raw.texts(), again.texts());
  }

  @Property(seed = "2")
  void anEventThatLacksItsLastValueIsMalformed(@ForAll Random random) {
    RawEvent raw = PositionalEvents.encode(PositionalEvents.random(random));
    int required = raw.values().length;
    if (required > 0) {
      long[] fewer = Arrays.copyOf(raw.values(), required - 1);
      assertThrows(
          MalformedEventException.class,
          () -> PositionalCodec.decode(new RawEvent(raw.kind(), 0, 0, 0, fewer, raw.texts())));
    }
  }

  @Test
  void aSnapshotOfTheFirstReleaseLacksWhatWasAddedSince() throws Exception {
    int kind = PositionalEvents.kinds().indexOf(Event.Snapshot.class) + 1;
    RawEvent stored =
        new RawEvent(kind, 0, 1, 1, new long[] {6, 0, 0, 1, 1, 0}, new byte[] {'a', 0});

    assertEquals(
        new Event.Snapshot(
            "a", 6, false, false, true, true, List.of(), 0, false, false, Background.NONE),
        PositionalCodec.decode(stored).event());
  }

  @Property(seed = "3", tries = 2000)
  void anyBytesAreMalformedOrAnEventThatCanBeStoredAgain(
      @ForAll Random random, @ForAll @Size(max = 40) byte[] texts) throws Exception {
    long[] values =
        LongStream.generate(() -> random.nextInt(9) == 0 ? random.nextLong() : random.nextInt(3))
            .limit(random.nextInt(20))
            .toArray();
    Entry entry;
    try {
      entry = PositionalCodec.decode(new RawEvent(random.nextInt(-1, 40), 1, 2, 3, values, texts));
    } catch (MalformedEventException e) {
      assertFalse(e.getMessage().isEmpty());
      return;
    }
    assertEquals(entry, PositionalCodec.decode(PositionalEvents.encode(entry)));
  }

  @Property(seed = "4")
  void anyBytesBecomeTextWithoutControls(@ForAll byte[] bytes) {
    String text = Printable.of(bytes, 0, bytes.length);
    assertFalse(
        Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]").matcher(text).find(), text);
    assertEquals(text, Printable.of(text));
    assertEquals(text, RecentTexts.of(bytes, 0, bytes.length));
  }

  @Test
  void ordinaryNamesStayAndOddBytesAreSpelledOut() {
    assertEquals("/opt/größe/模型.so", Printable.of("/opt/größe/模型.so"));
    byte[] odd = {'a', '\n', 0x1b, '[', (byte) 0xff, (byte) 0xc2, (byte) 0x9b};
    assertEquals("a\\x0a\\x1b[\\xff\\xc2\\x9b", Printable.of(odd, 0, odd.length));
  }
}
