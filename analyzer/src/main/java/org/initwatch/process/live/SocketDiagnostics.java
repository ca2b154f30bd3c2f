package org.initwatch.process.live;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import org.initwatch.binary.NativeLibraries;

/** Asks the kernel over netlink for what /proc does not say of sockets. It is zero if not told. */
final class SocketDiagnostics {
  private static final byte AF_UNIX = 1;
  private static final byte AF_INET = 2;
  private static final byte AF_INET6 = 10;
  private static final int AF_NETLINK = 16;
  private static final int SOCK_RAW_NONBLOCK_CLOEXEC = 3 | 0x800 | 0x80000;
  private static final int NETLINK_SOCK_DIAG = 4;
  private static final short SOCK_DIAG_BY_FAMILY = 20;
  private static final short ONE = 1;
  private static final short ALL = 0x301;
  private static final int HEADER_BYTES = 16;
  private static final int EVERY_STATE = -1;

  // struct unix_diag_req and unix_diag_msg.
  private static final int UNIX_REQUEST_BYTES = 24;
  private static final int UNIX_ANSWER_BYTES = 16;
  private static final int UDIAG_SHOW_PEER = 4;
  private static final int UNIX_DIAG_PEER = 2;

  // struct inet_diag_req_v2, inet_diag_msg and tcp_info.
  private static final int INET_REQUEST_BYTES = 56;
  private static final int INET_ANSWER_BYTES = 72;
  private static final int INET_INODE = 68;
  private static final byte IPPROTO_TCP = 6;
  private static final int INET_DIAG_INFO = 2;
  private static final int BYTES_ACKED = 120;
  private static final int BYTES_RECEIVED = 128;

  private SocketDiagnostics() {}

  /** The inode of a Unix socket's other end. */
  static long peerOf(long inode) {
    long anyCookie = -1;
    ByteBuffer request = request(ONE, UNIX_REQUEST_BYTES).put(AF_UNIX).put(new byte[3]);
    return sum(
        request.putInt(EVERY_STATE).putInt((int) inode).putInt(UDIAG_SHOW_PEER).putLong(anyCookie),
        answer ->
            attribute(answer, UNIX_ANSWER_BYTES, UNIX_DIAG_PEER, Integer.BYTES)
                .map(peer -> Integer.toUnsignedLong(peer.getInt(0)))
                .orElse(0L));
  }

  /** What those of these sockets that are TCP's have sent and received. */
  static long bytesOfTcp(Set<Long> inodes) {
    long bytes = 0;
    for (byte family : new byte[] {AF_INET, AF_INET6}) {
      ByteBuffer request = request(ALL, INET_REQUEST_BYTES).put(family).put(IPPROTO_TCP);
      bytes +=
          sum(
              request.put((byte) (1 << (INET_DIAG_INFO - 1))).put((byte) 0).putInt(EVERY_STATE),
              answer ->
                  attribute(answer, INET_ANSWER_BYTES, INET_DIAG_INFO, BYTES_RECEIVED + Long.BYTES)
                      .filter(
                          info ->
                              inodes.contains(Integer.toUnsignedLong(answer.getInt(INET_INODE))))
                      .map(info -> info.getLong(BYTES_ACKED) + info.getLong(BYTES_RECEIVED))
                      .orElse(0L));
    }
    return bytes;
  }

  private static ByteBuffer request(short flags, int bytes) {
    return ByteBuffer.allocate(HEADER_BYTES + bytes)
        .order(ByteOrder.nativeOrder())
        .putInt(HEADER_BYTES + bytes)
        .putShort(SOCK_DIAG_BY_FAMILY)
        .putShort(flags)
        .putLong(0);
  }

  private static long sum(ByteBuffer request, ToLongFunction<ByteBuffer> valueOf) {
    NativeLibraries.C c = NativeLibraries.c();
    int socket =
        c == null ? -1 : c.socket(AF_NETLINK, SOCK_RAW_NONBLOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (c == null || socket < 0) {
      return 0;
    }
    ByteBuffer answers = ByteBuffer.allocate(32 << 10).order(ByteOrder.nativeOrder());
    long sum = 0;
    byte[] question = new byte[request.capacity()];
    request.get(0, question);
    c.write(socket, question, question.length);
    for (long length; (length = c.read(socket, answers.array(), answers.capacity())) > 0; ) {
      for (int at = 0;
          at + HEADER_BYTES <= length && answers.getShort(at + 4) == SOCK_DIAG_BY_FAMILY;
          at += aligned(answers.getInt(at))) {
        sum +=
            valueOf.applyAsLong(
                answers
                    .slice(at + HEADER_BYTES, answers.getInt(at) - HEADER_BYTES)
                    .order(answers.order()));
      }
    }
    c.close(socket);
    return sum;
  }

  /** An attribute is its length, its type and its value, which must have this many bytes. */
  private static Optional<ByteBuffer> attribute(ByteBuffer answer, int first, int type, int bytes) {
    for (int at = first; at + 4 <= answer.limit(); at += aligned(answer.getShort(at))) {
      if (answer.getShort(at + 2) == type && answer.getShort(at) >= 4 + bytes) {
        return Optional.of(answer.slice(at + 4, bytes).order(answer.order()));
      }
    }
    return Optional.empty();
  }

  private static int aligned(int length) {
    return Math.max(4, (length + 3) & -4);
  }
}
