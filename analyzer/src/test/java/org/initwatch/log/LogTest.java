package org.initwatch.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;
import org.initwatch.Damage;
import org.initwatch.event.Entry;
import org.initwatch.event.EventCodec;
import org.initwatch.event.Failure;
import org.initwatch.event.RandomEvents;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LogTest {
  private static final int BATCHES = 10;
  private static final int BATCH_EVENTS = 5;

  /** Chronicle is slow to open, so the damage is done to copies of one file. */
  private static byte[] intact;

  private static List<Entry> inIntact;

  private Path run;

  @BeforeEach
  @BeforeTry
  void create() throws IOException {
    run = Files.createTempDirectory("initwatch-test");
    if (intact == null) {
      inIntact = write(new Random(1), BATCHES, BATCH_EVENTS);
      intact = Files.readAllBytes(queueFiles().get(0));
      LogFolders.remove(run.resolve(LogFormat.FOLDER));
    }
  }

  @AfterEach
  @AfterTry
  void remove() {
    LogFolders.remove(run);
  }

  @Property(seed = "1", tries = 8)
  void eventsComeBackAsTheyWentInBatchesOfAnySize(@ForAll Random random) {
    int batches = 1 + random.nextInt(4);
    List<Entry> written = write(random, batches, random.nextInt(5000));
    List<Entry> read = new ArrayList<>();
    assertEquals(new LogReader.Ending(true, false, 8L * batches), read(read));
    assertEquals(written, read);
  }

  @Test
  void chroniclesOwnTailerReadsEveryExcerpt() {
    write(new Random(1), BATCHES, BATCH_EVENTS);
    int excerpts = 0;
    try (ChronicleQueue queue =
            SingleChronicleQueueBuilder.binary(run.resolve(LogFormat.FOLDER))
                .readOnly(true)
                .build();
        ExcerptTailer tailer = queue.createTailer()) {
      for (boolean more = true; more; ) {
        try (DocumentContext document = tailer.readingDocument()) {
          more = document.isPresent();
          if (more) {
            Bytes<?> bytes = document.wire().bytes();
            assertEquals(LogFormat.MAGIC, bytes.readSkip(4).readInt());
            excerpts++;
          }
        }
      }
    }
    assertEquals(BATCHES, excerpts);
  }

  @Test
  void aLogGoesOnInTheNextDaysFileButNotPastAMissingOne() throws IOException {
    int middle = excerptOffsets().get(BATCHES / 2) - 4;
    store("1.cq4", Arrays.copyOf(intact, middle));
    store("2.cq4", Arrays.copyOfRange(intact, middle, intact.length));
    List<Entry> read = new ArrayList<>();
    assertTrue(read(read).whole());
    assertEquals(inIntact, read);

    Files.delete(queueFiles().get(0));
    assertEquals(new LogReader.Ending(false, true, 0), read(new ArrayList<>()));
  }

  @Test
  void aLogThatIsCutGivesItsWholeBatchesAndWhereTheJournalGoesOn() throws IOException {
    store("1.cq4", Arrays.copyOf(intact, excerptOffsets().get(3) + 40));
    List<Entry> read = new ArrayList<>();
    assertEquals(new LogReader.Ending(false, true, 24), read(read));
    assertEquals(inIntact.subList(0, 3 * BATCH_EVENTS), read);
  }

  @Property(seed = "2", tries = 200)
  void damageInventsNoEventAndLosesNoneSilently(@ForAll Random random) throws IOException {
    List<Integer> offsets = excerptOffsets();
    int from = random.nextInt(4) == 0 ? 0 : offsets.get(0) - 8;
    store("1.cq4", Damage.to(intact, from, offsets.get(BATCHES - 1) + 200, random));
    List<Entry> read = new ArrayList<>();
    try {
      boolean whole = read(read).whole();
      assertEquals(inIntact.subList(0, whole ? inIntact.size() : read.size()), read);
    } catch (Failure refusal) {
      assertTrue(refusal.getMessage().contains("has format version"));
    }
  }

  @Property(seed = "3")
  void aDamagedBatchIsReadOnlyWithinItsBounds(@ForAll Random random) {
    Batch batch = new Batch();
    inIntact.forEach(entry -> batch.add(EventCodec.encode(entry)));
    byte[] packed = new byte[batch.size()];
    batch.take().get(packed);
    byte[] damaged = Damage.to(packed, random);
    Batch again = new Batch();
    boolean whole = Batch.unpack(ByteBuffer.wrap(damaged), again::add);
    assertEquals(whole, again.size() == damaged.length);
    assertEquals(ByteBuffer.wrap(damaged, 0, again.size()), again.take());
  }

  @Test
  void aNewerVersionIsRefusedByName() throws IOException {
    byte[] newer = intact.clone();
    newer[excerptOffsets().get(0) + LogFormat.VERSION_OFFSET] = 2;
    store("1.cq4", newer);
    assertTrue(
        refusal()
            .endsWith("version 2, and this initwatch reads version 1. Use a newer initwatch."));
  }

  @Test
  void aLogPastTheSizeLimitIsRefusedUnread() throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(store("1.cq4", intact).toFile(), "rw")) {
      file.setLength(3L << 30);
    }
    assertTrue(refusal().contains("2 GiB"));
  }

  private String refusal() {
    return assertThrows(Failure.class, () -> read(new ArrayList<>())).getMessage();
  }

  private List<Entry> write(Random random, int batches, int batchEvents) {
    List<Entry> written = new ArrayList<>();
    try (LogWriter log = new LogWriter(run)) {
      for (int batch = 1; batch <= batches; batch++) {
        for (int i = 0; i < batchEvents; i++) {
          Entry entry = RandomEvents.entry(random);
          written.add(entry);
          log.add(EventCodec.encode(entry));
        }
        log.flush(8L * batch, batch == batches);
      }
    }
    return written;
  }

  private LogReader.Ending read(List<Entry> into) {
    return LogReader.read(run, raw -> into.add(JournalTest.decode(raw)));
  }

  private Path store(String name, byte[] bytes) throws IOException {
    return Files.write(Files.createDirectories(run.resolve(LogFormat.FOLDER)).resolve(name), bytes);
  }

  private List<Path> queueFiles() throws IOException {
    try (Stream<Path> files = Files.list(run.resolve(LogFormat.FOLDER))) {
      return files.filter(file -> file.toString().endsWith(".cq4")).sorted().toList();
    }
  }

  private static List<Integer> excerptOffsets() {
    return Pattern.compile("ILOG")
        .matcher(new String(intact, 0, 256 << 10, ISO_8859_1))
        .results()
        .map(match -> match.start())
        .toList();
  }
}
