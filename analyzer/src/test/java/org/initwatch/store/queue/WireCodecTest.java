package org.initwatch.store.queue;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.wire.BinaryWire;
import net.openhft.chronicle.wire.Wire;
import net.openhft.chronicle.wire.WireOut;
import org.initwatch.Damage;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Hold;
import org.initwatch.event.Printable;
import org.initwatch.event.RandomEvents;
import org.initwatch.event.Resource;
import org.initwatch.store.MalformedEventException;
import org.initwatch.store.RecordLayout;
import org.junit.jupiter.api.Test;

class WireCodecTest {
  private final WireEncoder encoder = new WireEncoder();
  private final WireDecoder decoder = new WireDecoder();

  @Property(seed = "1", tries = 2000)
  void anEventComesBackAsItWent(@ForAll Random random) {
    Entry entry = RandomEvents.entry(random);
    assertEquals(entry, decoder.decode(encoder.encode(entry)));
  }

  @Property(seed = "3", tries = 2000)
  void everyNumberAndTextIsReadAsChronicleWritesIt(
      @ForAll long number, @ForAll int small, @ForAll String text, @ForAll Random random) {
    String printable = Printable.of(text + Character.toString(random.nextInt(0x10000, 0x20000)));
    Entry entry = new Entry(number << random.nextInt(64), small, 0, new Event.LoadError(printable));
    assertEquals(entry, decoder.decode(encoder.encode(entry)));
  }

  @Test
  void noEventHasAFieldThatEveryDocumentHas() {
    for (Class<?> kind : Event.class.getPermittedSubclasses()) {
      List<String> fields = RecordLayout.of(kind).fieldNames();
      assertTrue(Collections.disjoint(fields, List.of("time", "pid", "tid")), kind.getName());
    }
  }

  @Test
  void aResourceThatNoReleaseKnowsComesBackWithItsKind() {
    Resource novel = Resource.of("NOVEL_LOCK", Resource.Kind.GLOBAL_LOCK);
    Entry entry = new Entry(1, 2, 3, new Event.Label(novel, 4, "name"));
    assertEquals(entry, decoder.decode(encoder.encode(entry)));
  }

  @Test
  void fieldsMayBeMissingUnknownOrInAnotherOrder() {
    byte[] document =
        document(
            "Blocked",
            fields -> {
              fields.write("addedLater").sequence(items -> items.text("x"));
              fields.write("wanted").marshallable(hold -> hold.write("address").int64(64));
              fields.write("addedLaterStill").text("y");
              fields.write("owner").int32(9);
              fields.write("pid").int32(5);
            });

    assertEquals(
        new Entry(0, 5, 0, new Event.Blocked(9, new Hold(Resource.NONE, 64, 0, 0), List.of())),
        decoder.decode(document));
  }

  @Test
  void anUnknownEventOrConstantIsMalformed() {
    for (byte[] document :
        List.of(
            document("Novel", fields -> {}),
            document("Gap", fields -> fields.write("loss").text("NOVEL")))) {
      assertInstanceOf(MalformedEventException.class, decoder.decode(document));
    }
  }

  @Test
  void aTextFromAnotherWriterIsMadePrintable() {
    byte[] document = document("LoadError", fields -> fields.write("message").text("a\033[2J"));
    assertEquals(new Entry(0, 0, 0, new Event.LoadError("a\\x1b[2J")), decoder.decode(document));
  }

  @Property(seed = "2", tries = 3000)
  void aDamagedDocumentIsMalformedOrAnEventThatCanBeStoredAgain(@ForAll Random random) {
    byte[] damaged = Damage.to(encoder.encode(RandomEvents.entry(random)), random);
    Object decoded = decoder.decode(damaged);
    if (decoded instanceof Entry entry) {
      assertEquals(entry, decoder.decode(encoder.encode(entry)));
    } else {
      assertInstanceOf(MalformedEventException.class, decoded);
    }
  }

  private static byte[] document(String name, Consumer<WireOut> fields) {
    Wire wire = new BinaryWire(Bytes.allocateElasticOnHeap());
    wire.writeEventName(name).marshallable(fields::accept);
    return wire.bytes().toByteArray();
  }
}
