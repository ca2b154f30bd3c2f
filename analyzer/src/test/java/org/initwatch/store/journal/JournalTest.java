package org.initwatch.store.journal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;
import org.initwatch.Damage;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Failure;
import org.initwatch.store.journal.JournalFormat.Field;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

public class JournalTest {
  private Path path;
  private JournalWriter writer;

  @BeforeEach
  @BeforeTry
  void create() throws IOException {
    path = Files.createTempFile("initwatch-test", ".journal");
    writer = new JournalWriter(path);
  }

  @AfterEach
  @AfterTry
  void remove() throws IOException {
    writer.close();
    Files.delete(path);
  }

  @Property(seed = "1", tries = 100)
  void recordsComeBackInOrderAcrossTheEndOfTheRing(@ForAll Random random) throws IOException {
    long start = 3L * JournalFormat.CAPACITY - 8L * random.nextInt(300);
    writer.skipTo(start);
    try (Journal journal = Journal.open(path, start, true)) {
      List<Entry> written = append(40, random);
      assertEquals(written, drain(journal));
      assertEquals(List.of(), journal.losses());
    }
  }

  @Property(seed = "2", tries = 150)
  void slowWritersLoseNothingAndEachThreadKeepsItsOrder(@ForAll Random random) throws IOException {
    Entry[] writing = new Entry[3];
    long[] at = new long[writing.length];
    List<Entry> written = new ArrayList<>();
    List<Entry> read = new ArrayList<>();
    try (Journal journal = Journal.open(path, 0, true)) {
      for (int step = 0; step < 100 || Arrays.stream(writing).anyMatch(Objects::nonNull); step++) {
        int tid = random.nextInt(writing.length);
        if (writing[tid] == null && step < 100) {
          // Long ones, so that scans end in the middle of them.
          writing[tid] =
              new Entry(step, 1, tid, new Event.LoadError("x".repeat(random.nextInt(30_000))));
          at[tid] = writer.reserve(writing[tid]);
        } else if (writing[tid] != null && random.nextBoolean()) {
          writer.announce(at[tid], writing[tid]);
        } else if (writing[tid] != null) {
          writer.finish(at[tid], writing[tid]);
          written.add(writing[tid]);
          writing[tid] = null;
        }
        if (random.nextInt(12) == 0) {
          journal.drain(raw -> read.add(PositionalCodec.decode(raw)));
        }
      }
      read.addAll(drain(journal));
      assertEquals(List.of(), journal.losses());
    }
    assertEquals(timesByThread(written), timesByThread(read));
  }

  @Test
  void aWriterThatWasKilledCostsOnlyItsOwnRecord() throws IOException {
    Entry unfinished = new Entry(1, 1, 1, new Event.Unblocked());
    writer.announce(writer.reserve(unfinished), unfinished);
    List<Entry> later = append(5, new Random(1));
    try (Journal journal = Journal.open(path, 0, false)) {
      assertEquals(later, drain(journal));
      assertEquals(List.of(), journal.losses());
    }
  }

  @Test
  void aRecordThatIsFinishedManyMegabytesLateIsStillRead() throws IOException {
    Entry late = new Entry(1, 1, 1, new Event.Unblocked());
    writer.announce(writer.reserve(late), late);
    for (int i = 0; i < 200; i++) {
      writer.append(new Entry(2, 1, 2, new Event.LoadError("x".repeat(60_000))));
    }
    try (Journal journal = Journal.open(path, 0, true)) {
      assertEquals(200, drain(journal).size());
      journal.release(journal.position());
      assertEquals(journal.position(), writer.get(Field.CONSUMED));
      writer.finish(0, late);
      assertEquals(List.of(late), drain(journal));
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 8, 13, -8, 1L << 40, Long.MAX_VALUE})
  void aFalseEndHidesNoRecordAndTheWatcherMendsIt(long claimed) throws IOException {
    List<Entry> written = append(30, new Random(1));
    long end = writer.get(Field.RESERVED);
    writer.set(Field.RESERVED, claimed);
    writer.set(Field.MAGIC, claimed);
    writer.set(Field.CONSUMED, claimed);
    try (Journal journal = Journal.open(path, 0, true)) {
      List<Entry> read = drain(journal);
      read.addAll(drain(journal));
      assertEquals(written, read);
      assertEquals(List.of(Journal.DAMAGE), journal.losses());
    }
    assertEquals(end, writer.get(Field.RESERVED));
    assertEquals(JournalFormat.MAGIC, writer.get(Field.MAGIC));
    assertEquals(0, writer.get(Field.CONSUMED));
  }

  @Test
  void aRingThatWentRoundUnreadGivesWhatIsLeft() throws IOException {
    writer.skipTo(5L * JournalFormat.CAPACITY);
    List<Entry> written = append(30, new Random(1));
    try (Journal journal = Journal.open(path, 0, false)) {
      assertEquals(written, drain(journal));
      assertEquals(List.of(Journal.DAMAGE), journal.losses());
    }
  }

  @Test
  void aNewerVersionIsRefusedByName() {
    writer.set(Field.VERSION, 2);
    String message = assertThrows(Failure.class, () -> Journal.open(path, 0, false)).getMessage();
    assertTrue(
        message.endsWith("version 2, and this initwatch reads version 1. Use a newer initwatch."));
  }

  @Property(seed = "3", tries = 600)
  void damageInventsNoRecordAndLosesNoneSilently(@ForAll Random random, @ForAll boolean asWatcher)
      throws IOException {
    List<Entry> written = append(12, random);
    int until = random.nextInt(3) == 0 ? 80 : writer.usedBytes();
    Files.write(path, Damage.to(Files.readAllBytes(path), 0, until, random));
    try (Journal journal = Journal.open(path, 0, asWatcher)) {
      List<Entry> read = drain(journal);
      assertTrue(written.containsAll(read));
      assertTrue(read.equals(written) || journal.losses().contains(Journal.DAMAGE));
    } catch (Failure refusal) {
      assertFalse(asWatcher);
      assertTrue(refusal.getMessage().matches(".* (is not a journal|has format version).*"));
    }
  }

  private List<Entry> append(int count, Random random) throws IOException {
    List<Entry> entries =
        Stream.generate(() -> PositionalEvents.random(random)).limit(count).toList();
    for (Entry entry : entries) {
      writer.append(entry);
    }
    return entries;
  }

  private static Map<Integer, List<Long>> timesByThread(List<Entry> entries) {
    return entries.stream()
        .collect(
            Collectors.groupingBy(
                Entry::tid, Collectors.mapping(Entry::time, Collectors.toList())));
  }

  private static List<Entry> drain(Journal journal) {
    List<Entry> read = new ArrayList<>();
    for (int steps = 0; journal.drain(raw -> read.add(PositionalCodec.decode(raw))); steps++) {
      assertTrue(steps < 1000, "the reader does not come to an end");
    }
    return read;
  }
}
