package org.initwatch.store.queue;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Set;

/**
 * Chronicle makes objects of the classes that a file's header names. So a header must be, byte for
 * byte, one that this release's writer makes, but for the numbers that count its documents.
 */
final class QueueHeaders {
  private static final int QUEUE_HEADER_BYTES = 200;
  private static final int WRITE_POSITION = 0x40;
  private static final int LAST_INDEX = 0xb0;
  private static final int TABLE_HEADER_BYTES = 152;

  /** SHA-256. With another Chronicle, a test fails and gives the new ones. */
  private static final Set<String> DIGESTS =
      Set.of(
          "8d761a5449ddc0beedce182f7a82b557c66bb72f8f145f608530018088b4549a",
          "bc785a8b596db3bf41cc6130f7af43f0c60d5da93460d54b5347b3c87651e979");

  private static final long TABLE_LIMIT = 1 << 20;

  private QueueHeaders() {}

  static boolean isAsWritten(Path file) throws IOException {
    return Files.isRegularFile(file)
        && (isQueue(file) ? !LogFormat.isCutShort(file) : Files.size(file) <= TABLE_LIMIT)
        && DIGESTS.contains(digestOf(file));
  }

  static String digestOf(Path file) throws IOException {
    byte[] header = new byte[isQueue(file) ? QUEUE_HEADER_BYTES : TABLE_HEADER_BYTES];
    try (InputStream in = Files.newInputStream(file)) {
      in.readNBytes(header, 0, header.length);
      if (isQueue(file)) {
        Arrays.fill(header, WRITE_POSITION, WRITE_POSITION + 2 * Long.BYTES, (byte) 0);
        Arrays.fill(header, LAST_INDEX, LAST_INDEX + Long.BYTES, (byte) 0);
      }
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(header));
    } catch (NoSuchAlgorithmException e) {
      throw new LinkageError("every Java has SHA-256", e);
    }
  }

  private static boolean isQueue(Path file) {
    return file.toString().endsWith(LogFormat.QUEUE_SUFFIX);
  }
}
