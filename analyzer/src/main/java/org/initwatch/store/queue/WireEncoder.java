package org.initwatch.store.queue;

import java.util.List;
import java.util.function.Consumer;
import net.openhft.chronicle.bytes.Bytes;
import net.openhft.chronicle.wire.BinaryWire;
import net.openhft.chronicle.wire.ValueOut;
import net.openhft.chronicle.wire.Wire;
import net.openhft.chronicle.wire.WireOut;
import org.initwatch.event.Entry;
import org.initwatch.event.Resource;
import org.initwatch.store.FieldType;
import org.initwatch.store.RecordLayout;

/** Writes events as Chronicle Wire documents. A field that has its absent value is left out. */
final class WireEncoder {
  static {
    ChronicleSettings.apply();
  }

  private final Bytes<byte[]> bytes = Bytes.allocateElasticOnHeap();
  private final Wire wire = BinaryWire.binaryOnly(bytes);

  byte[] encode(Entry entry) {
    RecordLayout layout = RecordLayout.of(entry.event().getClass());
    return document(
        layout.name(),
        fields -> {
          fields.write("time").int64(entry.time());
          fields.write("pid").int32(entry.pid());
          fields.write("tid").int32(entry.tid());
          writeFields(fields, layout, entry.event());
        });
  }

  byte[] encode(LogFormat.Batch batch) {
    RecordLayout layout = RecordLayout.of(LogFormat.Batch.class);
    return document(layout.name(), fields -> writeFields(fields, layout, batch));
  }

  byte[] encode(LogFormat.Format format) {
    return document(
        "Format",
        fields -> {
          fields.write("version").int32(format.version());
          fields.write("signature").text(format.signature());
        });
  }

  byte[] encode(LogFormat.Part part) {
    return document(
        "Part",
        fields -> {
          fields.write("isLast").bool(part.isLast());
          fields.write("bytes").bytes(part.bytes());
        });
  }

  private byte[] document(String name, Consumer<WireOut> fields) {
    wire.clear();
    wire.writeEventName(name).marshallable(fields::accept);
    return bytes.toByteArray();
  }

  private static void writeFields(WireOut out, RecordLayout layout, Object record) {
    List<String> names = layout.fieldNames();
    for (int field = 0; field < names.size(); field++) {
      Object value = layout.get(record, field);
      if (!value.equals(layout.type(field).absent())) {
        write(out.write(names.get(field)), layout.type(field), value);
      }
    }
  }

  private static void write(ValueOut out, FieldType type, Object value) {
    switch (type.kind()) {
      case LONG -> out.int64((long) value);
      case INT -> out.int32((int) value);
      case BOOLEAN -> out.bool((Boolean) value);
      case TEXT -> out.text((String) value);
      case ENUM -> out.text(((Enum<?>) value).name());
      case RESOURCE -> out.text(ResourceNames.of((Resource) value));
      case LIST ->
          out.sequence(
              items -> ((List<?>) value).forEach(item -> write(items, type.itemType(), item)));
      case RECORD -> out.marshallable(fields -> writeFields(fields, type.recordLayout(), value));
    }
  }
}
