package org.initwatch.process.core;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import jnr.ffi.Memory;
import jnr.ffi.Pointer;
import jnr.ffi.Runtime;
import org.initwatch.binary.NativeLibraries;

/** Unpacks zstd with the system's library, which reads windows of any size. */
final class ZstdStream extends InputStream {
  // libzstd's buffers are an address, a size and a position.
  private static final int SIZE = 1;
  private static final int POSITION = 2;

  private static final int FIRST_WITH_PARAMETERS = 10400;
  private static final int WINDOW_LOG_MAX = 100;
  private static final int LARGEST_WINDOW_LOG = 31;

  private final NativeLibraries.Zstd zstd;
  private final InputStream packed;
  private final byte[] piece;
  private final Pointer from;
  private final Pointer to;
  private final long[] input;
  private long state;
  private boolean isInsideFrame;

  private ZstdStream(NativeLibraries.Zstd zstd, InputStream packed, int bufferBytes) {
    this.zstd = zstd;
    this.packed = packed;
    piece = new byte[bufferBytes];
    from = Memory.allocateDirect(Runtime.getSystemRuntime(), bufferBytes);
    to = Memory.allocateDirect(Runtime.getSystemRuntime(), bufferBytes);
    input = new long[] {from.address(), 0, 0};
    state = zstd.ZSTD_createDStream();
    zstd.ZSTD_initDStream(state);
    if (zstd.ZSTD_versionNumber() >= FIRST_WITH_PARAMETERS) {
      zstd.ZSTD_DCtx_setParameter(state, WINDOW_LOG_MAX, LARGEST_WINDOW_LOG);
    }
  }

  /** Empty if the library is missing. */
  static Optional<InputStream> of(InputStream packed, int bufferBytes) {
    return Optional.ofNullable(NativeLibraries.zstd())
        .map(zstd -> new ZstdStream(zstd, packed, bufferBytes));
  }

  @Override
  public int read(byte[] into, int at, int length) throws IOException {
    long[] output = {to.address(), Math.min(length, piece.length), 0};
    while (length > 0 && output[POSITION] == 0) {
      boolean hasInput = input[POSITION] < input[SIZE] || refill();
      if (!hasInput && !isInsideFrame) {
        return -1;
      }
      long result = zstd.ZSTD_decompressStream(state, output, input);
      if (zstd.ZSTD_isError(result) != 0) {
        throw new IOException(zstd.ZSTD_getErrorName(result));
      }
      isInsideFrame = result != 0;
      if (!hasInput && isInsideFrame && output[POSITION] == 0) {
        throw new EOFException();
      }
    }
    to.get(0, into, at, (int) output[POSITION]);
    return (int) output[POSITION];
  }

  private boolean refill() throws IOException {
    int count = packed.readNBytes(piece, 0, piece.length);
    from.put(0, piece, 0, count);
    input[SIZE] = count;
    input[POSITION] = 0;
    return count > 0;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
  }

  @Override
  public void close() throws IOException {
    zstd.ZSTD_freeDStream(state);
    state = 0;
    packed.close();
  }
}
