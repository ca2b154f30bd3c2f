package org.initwatch.store.queue;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.initwatch.store.LogFolders;

/**
 * Says whether a queue is just as its writer left it. Only such a queue is given to Chronicle's
 * tailer, which on a damaged file waits for a writer that is not there, or faults in its mapping.
 */
final class Seal {
  static final String FILE_NAME = "seal";

  private static final int SIZE_LIMIT = 4096;
  private static final Pattern COUNT = Pattern.compile("(\\d{1,18}) documents\n");

  private Seal() {}

  static void write(Path folder, long documents) throws IOException {
    String text = describe(folder, documents);
    Files.writeString(LogFolders.createPrivateFile(folder.resolve(FILE_NAME)), text);
  }

  /** The number of documents, if the checksums and Chronicle's headers are right. */
  static OptionalLong check(Path folder) throws IOException {
    Path file = folder.resolve(FILE_NAME);
    if (!Files.isRegularFile(file) || Files.size(file) > SIZE_LIMIT) {
      return OptionalLong.empty();
    }
    String text = Files.readString(file, ISO_8859_1);
    Matcher count = COUNT.matcher(text);
    long documents = count.lookingAt() ? Long.parseLong(count.group(1)) : 0;
    for (Path each : sealedFiles(folder)) {
      if (!QueueHeaders.isAsWritten(each)) {
        return OptionalLong.empty();
      }
    }
    return text.equals(describe(folder, documents))
        ? OptionalLong.of(documents)
        : OptionalLong.empty();
  }

  private static String describe(Path folder, long documents) throws IOException {
    StringBuilder text = new StringBuilder(documents + " documents\n");
    for (Path file : sealedFiles(folder)) {
      text.append(file.getFileName() + " " + Files.size(file) + " " + checksum(file) + "\n");
    }
    return text.toString();
  }

  private static List<Path> sealedFiles(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().matches("(?s).*\\.cq4t?")).sorted().toList();
    }
  }

  private static String checksum(Path file) throws IOException {
    CRC32C checksum = new CRC32C();
    ByteBuffer buffer = ByteBuffer.allocateDirect(256 << 10);
    try (FileChannel in = FileChannel.open(file)) {
      while (in.read(buffer.clear()) >= 0) {
        checksum.update(buffer.flip());
      }
    }
    return Long.toHexString(checksum.getValue());
  }
}
