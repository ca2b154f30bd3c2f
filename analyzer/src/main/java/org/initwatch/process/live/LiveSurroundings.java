package org.initwatch.process.live;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.initwatch.process.GpuLoad;
import org.initwatch.process.Mappings;
import org.initwatch.process.Surroundings;
import org.initwatch.process.ThreadStatus;
import org.jspecify.annotations.Nullable;

/** A running process's descriptors, relatives and limits, from /proc. */
final class LiveSurroundings implements Surroundings {
  private static final Pattern NAMELESS = Pattern.compile("(pipe|socket):\\[(\\d{1,18})]");
  private static final Pattern WATCHED =
      Pattern.compile("tfd: +(\\d{1,9}) +events: +(\\p{XDigit}{1,8})");
  private static final Pattern TERMINAL = Pattern.compile("/dev/(tty.*|pts/.*|ptmx|console)");
  private static final Map<String, String> LIMITS =
      Map.of(
          "RLIMIT_AS", "Max address space",
          "RLIMIT_DATA", "Max data size",
          "RLIMIT_NOFILE", "Max open files",
          "RLIMIT_NPROC", "Max processes",
          "RLIMIT_FSIZE", "Max file size");
  private static final int EPOLLOUT = 4;
  private static final int FILE_TYPE = 0xf000;
  private static final int FIFO = 0x1000;
  private static final int READ_ONLY = 0;
  private static final int WRITE_ONLY = 1;

  // Fields of a stat file.
  private static final int PARENT = 1;
  private static final int EXIT_STATUS = 49;

  private final int pid;
  private @Nullable Sockets sockets;

  LiveSurroundings(int pid) {
    this.pid = pid;
  }

  @Override
  public Descriptor descriptor(int number) {
    String target = targetOf(number);
    Matcher nameless = NAMELESS.matcher(target);
    if (nameless.matches()) {
      long inode = Long.parseLong(nameless.group(2));
      return nameless.group(1).equals("pipe")
          ? new Descriptor(Type.PIPE, inode, "")
          : sockets().describe(inode);
    }

    boolean isFifo = target.startsWith("/") && (modeOf(number) & FILE_TYPE) == FIFO;
    Type type =
        TERMINAL.matcher(target).matches()
            ? Type.TERMINAL
            : isFifo
                ? Type.PIPE
                : target.startsWith("/dev/") && !target.startsWith("/dev/shm/")
                    ? Type.DEVICE
                    : target.startsWith("/") ? Type.FILE : Type.OTHER;
    return new Descriptor(type, target.hashCode(), type == Type.OTHER ? "" : target);
  }

  // The file system may be what hangs.
  private int modeOf(int descriptor) {
    CompletableFuture<Integer> mode =
        CompletableFuture.supplyAsync(
            () -> {
              try {
                return (Integer)
                    Files.getAttribute(Path.of("/proc/" + pid + "/fd/" + descriptor), "unix:mode");
              } catch (IOException e) {
                return 0;
              }
            },
            task -> {
              Thread asker = new Thread(task, "stat");
              asker.setDaemon(true);
              asker.start();
            });
    return mode.completeOnTimeout(0, 1, TimeUnit.SECONDS).join();
  }

  @Override
  public List<Interest> watchedBy(int descriptor) {
    return WATCHED
        .matcher(Procfs.read(pid, "fdinfo/" + descriptor))
        .results()
        .map(
            row ->
                new Interest(
                    Integer.parseInt(row.group(1)),
                    (Long.parseLong(row.group(2), 16) & EPOLLOUT) != 0))
        .toList();
  }

  @Override
  public List<Party> otherEnds(Interest interest) {
    String target = targetOf(interest.descriptor());
    if (target.startsWith("socket:")) {
      return parties(
          OpenFiles.of("socket:[" + sockets().peerOf(descriptor(interest.descriptor()).id()) + "]")
              .stream());
    }
    long sameWay = interest.isOutput() ? WRITE_ONLY : READ_ONLY;
    return parties(
        OpenFiles.of(target).stream()
            .filter(
                use -> (ProcText.number(ProcText.field(use.info(), "flags"), 8) & 3) != sameWay));
  }

  // /proc/locks names the process that took a lock, which may have left it to a child.
  @Override
  public List<Party> lockHolders(int descriptor) {
    return parties(
        OpenFiles.of(targetOf(descriptor)).stream()
            .filter(
                use ->
                    !use.equals(new OpenFiles.Use(pid, descriptor))
                        && use.info().contains("\nlock:")));
  }

  @Override
  public List<Party> sharersOf(Mappings.Mapping mapping) {
    String start = Long.toHexString(mapping.start()) + "-";
    // The device and the inode.
    String file =
        Procfs.read(pid, "maps")
            .lines()
            .filter(line -> line.startsWith(start))
            .map(line -> line.replaceFirst("^(?:\\S+ ){3}(\\S+ \\d+).*", " $1 "))
            .findFirst()
            .orElse("none");
    int parent = (int) ProcText.statField(Procfs.read(pid, "stat"), PARENT);
    return Stream.of(List.of(parent), Procfs.children(parent), Procfs.children(pid))
        .flatMap(List::stream)
        .filter(other -> other != pid && Procfs.read(other, "maps").contains(file))
        .map(LiveSurroundings::party)
        .toList();
  }

  @Override
  public List<Party> children() {
    return Procfs.children(pid).stream()
        .filter(child -> child != ProcessHandle.current().pid())
        .map(LiveSurroundings::party)
        .toList();
  }

  @Override
  public OptionalLong limit(String name) {
    Matcher row =
        Pattern.compile(LIMITS.getOrDefault(name, name) + " +(\\d{1,18}) ")
            .matcher(Procfs.read(pid, "limits"));
    return row.find() ? OptionalLong.of(Long.parseLong(row.group(1))) : OptionalLong.empty();
  }

  @Override
  public String workingFolder() {
    return Procfs.link(pid, "cwd");
  }

  @Override
  public long networkBytes() {
    Set<Long> inodes =
        Procfs.numbersIn("/proc/" + pid + "/fd").stream()
            .map(descriptor -> NAMELESS.matcher(targetOf(descriptor)))
            .filter(target -> target.matches() && target.group(1).equals("socket"))
            .map(target -> Long.parseLong(target.group(2)))
            .collect(Collectors.toSet());
    return inodes.isEmpty() ? 0 : SocketDiagnostics.bytesOfTcp(inodes);
  }

  @Override
  public GpuLoad gpuLoad() {
    return Procfs.numbersIn("/proc/" + pid + "/fd").stream()
        .map(this::targetOf)
        .distinct()
        .map(Gpus::loadOf)
        .max(Comparator.naturalOrder())
        .orElse(GpuLoad.NONE);
  }

  private String targetOf(int descriptor) {
    return Procfs.link(pid, "fd/" + descriptor);
  }

  private Sockets sockets() {
    if (sockets == null) {
      sockets = new Sockets(pid);
    }
    return sockets;
  }

  private static List<Party> parties(Stream<OpenFiles.Use> uses) {
    return uses.map(OpenFiles.Use::pid)
        .distinct()
        .filter(user -> user != ProcessHandle.current().pid())
        .map(LiveSurroundings::party)
        .toList();
  }

  private static Party party(int process) {
    ThreadStatus status = Procfs.status(process, process);
    long exit =
        Procfs.isAlive(process) ? 0 : ProcText.statField(Procfs.read(process, "stat"), EXIT_STATUS);
    return new Party(status.ownId(), status.name(), (int) exit & 0x7f);
  }
}
