package org.initwatch.watch;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.initwatch.probe.Procfs;

/** The processes under watch: the descendants of one, less the watcher itself. */
final class ProcessTree {
  private static final int KILL_ROUNDS = 200;

  private final int root;
  private final boolean includesRoot;
  private final boolean includesChildren;
  private final int self = (int) ProcessHandle.current().pid();

  ProcessTree(int root, boolean includesRoot) {
    this(root, includesRoot, true);
  }

  private ProcessTree(int root, boolean includesRoot, boolean includesChildren) {
    this.root = root;
    this.includesRoot = includesRoot;
    this.includesChildren = includesChildren;
  }

  static ProcessTree only(int process) {
    return new ProcessTree(process, true, false);
  }

  /** Parents first. */
  List<Integer> members() {
    List<Integer> found = new ArrayList<>(List.of(root));
    for (int i = 0; includesChildren && i < found.size(); i++) {
      for (int child : Procfs.children(found.get(i))) {
        if (child != self) {
          found.add(child);
        }
      }
    }
    return found.subList(includesRoot ? 0 : 1, found.size());
  }

  /** With SIGKILL, since a frozen process handles no signal; again until none has been missed. */
  void kill() {
    for (int round = 0; round < KILL_ROUNDS; round++) {
      List<Integer> alive = members().stream().filter(Procfs::isAlive).toList();
      if (alive.isEmpty()) {
        return;
      }
      alive.forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
      LockSupport.parkNanos(10_000_000);
    }
  }
}
