package org.initwatch.process.core;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import org.initwatch.event.Failure;
import org.tukaani.xz.XZInputStream;

/** The ways in which people and systemd compress cores, known by a file's first bytes. */
enum Compression {
  GZIP("1f8b"),
  /** pzstd begins with a frame that is to be skipped. */
  ZSTD("28b52ffd|5.2a4d18"),
  XZ("fd377a585a00"),
  LZ4("04224d18"),
  BZIP2("425a68");

  private static final int MAGIC_BYTES = 6;
  private static final int BUFFER_BYTES = 1 << 18;
  private static final int XZ_MEMORY_KIB = 128 << 10;

  private final String magic;

  Compression(String magic) {
    this.magic = magic;
  }

  static Optional<Compression> of(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      String start = HexFormat.of().formatHex(in.readNBytes(MAGIC_BYTES));
      return Arrays.stream(values())
          .filter(each -> start.matches("(" + each.magic + ").*"))
          .findFirst();
    }
  }

  /** Closing the result closes {@code packed}. A stream that is cut off ends in an EOFException. */
  InputStream unpack(InputStream packed, Path file) throws IOException {
    return switch (this) {
      case GZIP -> new GZIPInputStream(packed, BUFFER_BYTES);
      case ZSTD -> ZstdStream.of(packed, BUFFER_BYTES).orElseThrow(() -> refusal(file, "libzstd"));
      case XZ -> new XZInputStream(new BufferedInputStream(packed, BUFFER_BYTES), XZ_MEMORY_KIB);
      case LZ4, BZIP2 -> throw refusal(file, "");
    };
  }

  private Failure refusal(Path file, String library) {
    return new Failure(
        "%s is compressed with %2$s. Unpack it with %2$s -d%3$s."
            .formatted(file, tool(), library.isEmpty() ? "" : ", or install " + library));
  }

  String tool() {
    return name().toLowerCase(Locale.ROOT);
  }
}
