package org.initwatch.process.live;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.initwatch.binary.NativeLibraries;

/** Asks the kernel's socket diagnostics for the other end of a Unix socket, which /proc lacks. */
final class UnixPeers {
  private static final int AF_UNIX = 1;
  private static final int AF_NETLINK = 16;
  private static final int SOCK_RAW_NONBLOCK_CLOEXEC = 3 | 0x800 | 0x80000;
  private static final int NETLINK_SOCK_DIAG = 4;
  private static final short SOCK_DIAG_BY_FAMILY = 20;
  private static final short NLM_F_REQUEST = 1;
  private static final int UDIAG_SHOW_PEER = 4;
  private static final int UNIX_DIAG_PEER = 2;
  private static final int REQUEST_BYTES = 40;
  private static final int FIRST_ATTRIBUTE = 32;

  private UnixPeers() {}

  /** An inode, or zero. */
  static long of(long inode) {
    NativeLibraries.C c = NativeLibraries.c();
    int socket =
        c == null ? -1 : c.socket(AF_NETLINK, SOCK_RAW_NONBLOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (c == null || socket < 0) {
      return 0;
    }
    ByteBuffer request = ByteBuffer.allocate(REQUEST_BYTES).order(ByteOrder.nativeOrder());
    request.putInt(REQUEST_BYTES).putShort(SOCK_DIAG_BY_FAMILY).putShort(NLM_F_REQUEST).putLong(0);
    // The family, all states, the socket, what to show, and no cookie.
    request.putInt(AF_UNIX).putInt(-1).putInt((int) inode).putInt(UDIAG_SHOW_PEER).putLong(-1);
    ByteBuffer answer = ByteBuffer.allocate(256).order(ByteOrder.nativeOrder());
    c.write(socket, request.array(), REQUEST_BYTES);
    long length = c.read(socket, answer.array(), answer.capacity());
    c.close(socket);
    return length >= FIRST_ATTRIBUTE + 8
            && answer.getShort(4) == SOCK_DIAG_BY_FAMILY
            && answer.getShort(FIRST_ATTRIBUTE + 2) == UNIX_DIAG_PEER
        ? Integer.toUnsignedLong(answer.getInt(FIRST_ATTRIBUTE + 4))
        : 0;
  }
}
