package org.initwatch.report.ci;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;

/** Writes nested JSON so that the code has the document's shape. */
final class JsonWriter {
  private final JsonGenerator json;

  /** Writes the fields of an object. */
  interface Fields {
    void write() throws IOException;
  }

  /** Writes the fields of the object that stands for an item. */
  interface FieldsOf<T> {
    void write(T item) throws IOException;
  }

  private JsonWriter(JsonGenerator json) {
    this.json = json;
  }

  static String document(FieldsOf<JsonWriter> fields) throws IOException {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = new JsonFactory().createGenerator(text).useDefaultPrettyPrinter()) {
      json.writeStartObject();
      fields.write(new JsonWriter(json));
      json.writeEndObject();
    }
    return text + "\n";
  }

  void text(String name, String text) throws IOException {
    json.writeStringField(name, text);
  }

  void textUnlessEmpty(String name, String text) throws IOException {
    if (!text.isEmpty()) {
      text(name, text);
    }
  }

  void number(String name, long number) throws IOException {
    json.writeNumberField(name, number);
  }

  void flag(String name, boolean flag) throws IOException {
    json.writeBooleanField(name, flag);
  }

  void texts(String name, List<String> texts) throws IOException {
    json.writeFieldName(name);
    json.writeArray(texts.toArray(new String[0]), 0, texts.size());
  }

  void object(String name, Fields fields) throws IOException {
    json.writeObjectFieldStart(name);
    fields.write();
    json.writeEndObject();
  }

  <T> void objects(String name, List<T> items, FieldsOf<T> fields) throws IOException {
    json.writeArrayFieldStart(name);
    for (T item : items) {
      json.writeStartObject();
      fields.write(item);
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  void arrayOfOne(String name, Fields fields) throws IOException {
    objects(name, List.of(fields), Fields::write);
  }
}
