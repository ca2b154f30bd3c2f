package org.initwatch.store.queue;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;
import net.openhft.chronicle.queue.ChronicleQueue;
import net.openhft.chronicle.queue.ExcerptAppender;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import net.openhft.chronicle.wire.DocumentContext;

/** Appends documents to a new Chronicle queue, and seals it when it is closed. */
final class QueueSink implements DocumentSink {
  static {
    ChronicleSettings.apply();
  }

  private final Path folder;
  private final ChronicleQueue queue;
  private final ExcerptAppender appender;
  private long documents;
  private boolean isCommitted;
  private boolean isPrivate;

  QueueSink(Path folder) {
    this.folder = folder;
    // Its clock stands still, so that a run which passes midnight stays in one file.
    long start = System.currentTimeMillis();
    queue =
        SingleChronicleQueueBuilder.binary(folder)
            .blockSize(LogFormat.BLOCK)
            .timeProvider(() -> start)
            .build();
    appender = queue.createAppender();
  }

  @Override
  public void append(byte[] document) {
    isCommitted = false;
    try (DocumentContext context = appender.writingDocument()) {
      Objects.requireNonNull(context.wire()).bytes().write(document, 0, document.length);
    }
    documents++;
  }

  // Chronicle makes its files under the umask, and a copy of one keeps its mode.
  @Override
  public void commit() throws IOException {
    if (!isPrivate) {
      try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
        for (Path file : files) {
          Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
        }
      }
    }
    isPrivate = true;
    isCommitted = true;
  }

  @Override
  public void close() throws IOException {
    queue.close();
    if (isCommitted) {
      Seal.write(folder, documents);
    }
  }
}
