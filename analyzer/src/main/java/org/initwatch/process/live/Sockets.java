package org.initwatch.process.live;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.initwatch.process.Surroundings;

/** The sockets of one process's network namespace. */
final class Sockets {
  private static final String LISTENING_UNIX = "00010000";
  private static final String LISTENING_TCP = "0A";

  // Columns of /proc/net/unix, and of /proc/net/tcp and its like.
  private static final int UNIX_FLAGS = 3;
  private static final int UNIX_INODE = 6;
  private static final int UNIX_PATH = 7;
  private static final int LOCAL = 1;
  private static final int REMOTE = 2;
  private static final int STATE = 3;
  private static final int INODE = 9;

  private final Map<Long, String[]> unix;
  private final Map<Long, String[]> tcp = new HashMap<>();
  private final Map<Long, String[]> udp = new HashMap<>();

  private final Map<String, Long> byEnds = new HashMap<>();

  Sockets(int pid) {
    unix = rows(pid, "unix", UNIX_INODE);
    for (String version : List.of("", "6")) {
      tcp.putAll(rows(pid, "tcp" + version, INODE));
      udp.putAll(rows(pid, "udp" + version, INODE));
    }
    tcp.forEach((inode, row) -> byEnds.put(plain(row[LOCAL]) + plain(row[REMOTE]), inode));
  }

  private static Map<Long, String[]> rows(int pid, String table, int inode) {
    return Procfs.read(pid, "net/" + table)
        .lines()
        .skip(1)
        .map(line -> line.strip().split(" +", -1))
        .filter(row -> row.length > inode)
        .collect(
            Collectors.toMap(
                row -> ProcText.number(row[inode], 10), row -> row, (one, other) -> one));
  }

  Surroundings.Descriptor describe(long inode) {
    String[] row = unix.get(inode);
    if (row != null) {
      return new Surroundings.Descriptor(
          row[UNIX_FLAGS].equals(LISTENING_UNIX)
              ? Surroundings.Type.LISTENER
              : Surroundings.Type.LOCAL_SOCKET,
          inode,
          row.length > UNIX_PATH ? row[UNIX_PATH] : "");
    }
    row = tcp.getOrDefault(inode, udp.get(inode));
    if (row == null) {
      return new Surroundings.Descriptor(Surroundings.Type.OTHER, inode, "");
    }
    return row[STATE].equals(LISTENING_TCP) || row[REMOTE].endsWith(":0000")
        ? new Surroundings.Descriptor(Surroundings.Type.LISTENER, inode, address(row[LOCAL]))
        : new Surroundings.Descriptor(
            peerOf(inode) == 0 ? Surroundings.Type.NETWORK : Surroundings.Type.LOCAL_SOCKET,
            inode,
            address(row[REMOTE]));
  }

  /** The inode of its other end; zero if that is not on this host, or is not known. */
  long peerOf(long inode) {
    String[] own = tcp.get(inode);
    return own == null
        ? SocketDiagnostics.peerOf(inode)
        : byEnds.getOrDefault(plain(own[REMOTE]) + plain(own[LOCAL]), 0L);
  }

  // One end may know an address of version 4 by its form in version 6.
  private static String plain(String hexadecimal) {
    return hexadecimal.replace("0000000000000000FFFF0000", "");
  }

  // Each word of the address is printed as a number in the host's byte order.
  private static String address(String hexadecimal) {
    int colon = hexadecimal.indexOf(':');
    ByteBuffer bytes = ByteBuffer.allocate(Math.max(0, colon) / 2).order(ByteOrder.nativeOrder());
    for (int at = 0; at + 8 <= colon; at += 8) {
      bytes.putInt((int) ProcText.number(hexadecimal.substring(at, at + 8), 16));
    }
    try {
      String host = InetAddress.getByAddress(bytes.array()).getHostAddress();
      return (host.contains(":") ? "[" + host + "]" : host)
          + ":"
          + ProcText.number(hexadecimal.substring(colon + 1), 16);
    } catch (UnknownHostException e) {
      return "";
    }
  }
}
