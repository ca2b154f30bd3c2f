package org.initwatch.store.queue;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;
import org.initwatch.Damage;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Failure;
import org.initwatch.event.Frame;
import org.initwatch.event.Language;
import org.initwatch.event.RandomEvents;
import org.initwatch.store.LogFolders;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LogTest {
  private static final int BATCHES = 10;
  private static final int BATCH_EVENTS = 5;

  /** Chronicle is slow to open, so the damage is done to copies of one log. */
  private static final Map<String, byte[]> INTACT = new HashMap<>();

  private static List<Entry> inIntact;
  private static String queueFile;

  private final List<Entry> read = new ArrayList<>();
  private Path run;

  @BeforeEach
  @BeforeTry
  void create() throws IOException {
    run = Files.createTempDirectory("initwatch-test");
    read.clear();
    if (INTACT.isEmpty()) {
      inIntact = write(new LogWriter(run), new Random(1), BATCHES, BATCH_EVENTS);
      for (File file : queue().toFile().listFiles()) {
        INTACT.put(file.getName(), Files.readAllBytes(file.toPath()));
        queueFile = file.getName().endsWith(".cq4") ? file.getName() : queueFile;
      }
      LogFolders.remove(queue());
    }
  }

  @AfterEach
  @AfterTry
  void remove() {
    LogFolders.remove(run);
  }

  @Property(seed = "1", tries = 6)
  void theTailerAndTheSalvageBothGiveWhatWasWritten(@ForAll Random random) throws IOException {
    int batches = 1 + random.nextInt(4);
    List<Entry> written = write(new LogWriter(run), random, batches, random.nextInt(5000));

    assertEquals(new LogReader.Ending(true, false, 8L * batches, true), read());
    assertEquals(written, read);

    Files.delete(queue().resolve(Seal.FILE_NAME));
    assertEquals(new LogReader.Ending(true, false, 8L * batches, false), read());
    assertEquals(written, read);
  }

  @Test
  void theHeadersThatChronicleWritesAreKnown() throws IOException {
    storeIntact();
    for (String name : List.of(queueFile, "metadata.cq4t")) {
      Path file = queue().resolve(name);
      assertTrue(QueueHeaders.isAsWritten(file), name + " has " + QueueHeaders.digestOf(file));
    }
  }

  @ParameterizedTest
  @CsvSource({"'', SCQStore, Mischief", "metadata.cq4t, SCQSRoll, Mischief"})
  void aHeaderThatNamesAnotherClassNeverReachesChronicleThoughItIsSealed(
      String name, String known, String other) throws IOException {
    storeIntact();
    String file = name.isEmpty() ? queueFile : name;
    store(file, text(INTACT.get(file)).replace(known, other).getBytes(ISO_8859_1));
    Files.delete(queue().resolve(Seal.FILE_NAME));
    Seal.write(queue(), BATCHES * (BATCH_EVENTS + 1) + 1);

    assertEquals(OptionalLong.empty(), Seal.check(queue()));
    assertTrue(read().whole());
    assertEquals(inIntact, read);
  }

  @Test
  void ifTheTailerStopsShortTheSalvageGoesOnWithoutRepeatingAnEvent() throws IOException {
    storeIntact();
    Files.delete(queue().resolve(Seal.FILE_NAME));
    Seal.write(queue(), 1000);

    assertEquals(new LogReader.Ending(true, false, 8L * BATCHES, false), read());
    assertEquals(inIntact, read);
  }

  @Test
  void withoutRecordLocksTheLogIsOnePlainFile() {
    List<Entry> written = write(new LogWriter(run, file -> false), new Random(1), 3, 100);

    assertArrayEquals(new String[] {LogFormat.PLAIN_FILE}, queue().toFile().list());
    assertEquals(new LogReader.Ending(true, false, 24, false), read());
    assertEquals(written, read);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anEventOfManyMegabytesComesBack(boolean hasLocks) {
    Frame frame = new Frame(Language.JAVA, 8, "a.B", 1, 2, "x".repeat(500), "", "B.java", 3);
    Entry large = new Entry(1, 2, 3, new Event.CrashStack(Collections.nCopies(10_000, frame)));
    try (LogWriter log = new LogWriter(run, file -> hasLocks)) {
      log.add(large);
      log.add(large);
      log.flush(0, true);
    }

    assertEquals(new LogReader.Ending(true, false, 0, hasLocks), read());
    assertEquals(List.of(large, large), read);
  }

  @Test
  void aLogThatIsCutGivesItsWholeBatchesAndWhereTheJournalGoesOn() throws IOException {
    storeIntact();
    store(queueFile, Arrays.copyOf(INTACT.get(queueFile), offsetsOf("Batch").get(3)));

    assertEquals(new LogReader.Ending(false, true, 24, false), read());
    assertEquals(inIntact.subList(0, 3 * BATCH_EVENTS), read);
  }

  @Property(seed = "2", tries = 200)
  void damageInventsNoEventAndLosesNoneSilently(@ForAll Random random) throws IOException {
    storeIntact();
    int from = random.nextInt(4) == 0 ? 0 : offsetsOf("Format").get(0) - 8;
    int until = offsetsOf("Batch").get(BATCHES - 1) + 200;
    store(queueFile, Damage.to(INTACT.get(queueFile), from, until, random));

    try {
      boolean whole = read().whole();
      assertEquals(inIntact.subList(0, whole ? inIntact.size() : read.size()), read);
    } catch (Failure refusal) {
      assertTrue(refusal.getMessage().contains("has format version"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"metadata.cq4t", "seal"})
  void damageToAnotherFileCostsNoEvent(String name) throws IOException {
    storeIntact();
    store(name, Damage.to(INTACT.get(name), new Random(1)));

    assertEquals(new LogReader.Ending(true, false, 8L * BATCHES, false), read());
    assertEquals(inIntact, read);
  }

  @Test
  void aNewerVersionIsRefusedByName() throws IOException {
    byte[] newer = INTACT.get(queueFile).clone();
    newer[offsetsOf("ILOG").get(0) + 4] = 3;
    store(queueFile, newer);

    assertTrue(
        refusal()
            .endsWith(
                "version 3, and this initwatch reads up to version 2. Use a newer initwatch."));
  }

  @Test
  void aLogPastTheSizeLimitIsRefusedUnread() throws IOException {
    storeIntact();
    try (RandomAccessFile file = new RandomAccessFile(queue().resolve(queueFile).toFile(), "rw")) {
      file.setLength(5L << 30);
    }

    assertTrue(refusal().contains("4 GiB"));
  }

  private String refusal() {
    return assertThrows(Failure.class, this::read).getMessage();
  }

  private static List<Entry> write(LogWriter log, Random random, int batches, int batchEvents) {
    List<Entry> written = new ArrayList<>();
    try (log) {
      for (int batch = 1; batch <= batches; batch++) {
        for (int i = 0; i < batchEvents; i++) {
          written.add(RandomEvents.entry(random));
          log.add(written.get(written.size() - 1));
        }
        log.flush(8L * batch, batch == batches);
      }
    }
    return written;
  }

  private LogReader.Ending read() {
    read.clear();
    return LogReader.read(run, read::add);
  }

  private Path queue() {
    return run.resolve(LogFormat.FOLDER);
  }

  private void storeIntact() throws IOException {
    for (String name : INTACT.keySet()) {
      store(name, INTACT.get(name));
    }
  }

  private void store(String name, byte[] bytes) throws IOException {
    Files.write(Files.createDirectories(queue()).resolve(name), bytes);
  }

  private static String text(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }

  private static List<Integer> offsetsOf(String word) {
    return Pattern.compile(word)
        .matcher(text(Arrays.copyOf(INTACT.get(queueFile), 256 << 10)))
        .results()
        .map(MatchResult::start)
        .toList();
  }
}
