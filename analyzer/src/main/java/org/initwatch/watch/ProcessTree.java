package org.initwatch.watch;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;
import org.initwatch.process.live.Procfs;

/** The processes under watch: the descendants of one, less the watcher itself. */
final class ProcessTree {
  private static final int KILL_ROUNDS = 200;

  private final List<Root> roots;
  private final boolean includesChildren;
  private final ChildLists lists = new ChildLists(Procfs::children, System::nanoTime);
  private final int self = (int) ProcessHandle.current().pid();

  /** A handle knows when its process began, so it is not fooled when the id is used again. */
  private record Root(int pid, Optional<ProcessHandle> handle, boolean isMember) {
    Root(int pid, boolean isMember) {
      this(pid, ProcessHandle.of(pid), isMember);
    }

    boolean isAlive() {
      return handle.filter(ProcessHandle::isAlive).isPresent() && Procfs.isAlive(pid);
    }
  }

  private ProcessTree(boolean includesChildren, Root... roots) {
    this.roots = List.of(roots);
    this.includesChildren = includesChildren;
  }

  static ProcessTree from(int process) {
    return new ProcessTree(true, new Root(process, true));
  }

  /** The launcher's descendants; if someone kills it, the command and the command's. */
  static ProcessTree below(int launcher, int command) {
    return new ProcessTree(true, new Root(launcher, false), new Root(command, true));
  }

  static ProcessTree only(int process) {
    return new ProcessTree(false, new Root(process, true));
  }

  /** Parents first. */
  List<Integer> members() {
    lists.forget();
    return recentMembers();
  }

  /** The same, but perhaps without some that were born unrecorded in the last seconds. */
  List<Integer> recentMembers() {
    return membersAbove(pid -> false);
  }

  /** A process may have been born since the members were last listed. */
  void noteChange() {
    lists.forget();
  }

  List<Integer> recentChildren(int pid) {
    return lists.of(pid);
  }

  /** The same, less those that have ended and have not been waited for. */
  List<Integer> livingMembers() {
    return members().stream().filter(Procfs::isAlive).toList();
  }

  /**
   * The recent members, less what an inner {@code initwatch run} watches: its options decide there.
   */
  List<Integer> unguardedMembers() {
    return membersAbove(pid -> Procfs.executable(pid).endsWith("/bin/initwatch"));
  }

  private List<Integer> membersAbove(IntPredicate isBoundary) {
    Root root = roots.stream().filter(Root::isAlive).findFirst().orElse(null);
    if (root == null) {
      return List.of();
    }
    List<Integer> found = new ArrayList<>(List.of(root.pid));
    for (int i = 0; includesChildren && i < found.size(); i++) {
      List<Integer> children = lists.of(found.get(i));
      if (!children.isEmpty() && (i > 0 || root.isMember) && isBoundary.test(found.get(i))) {
        continue;
      }
      for (int child : children) {
        if (child != self) {
          found.add(child);
        }
      }
    }
    return found.subList(root.isMember ? 0 : 1, found.size());
  }

  /**
   * With SIGKILL, since a frozen process handles no signal; again until none has been missed.
   *
   * @param reap collects the threads that the watcher traces, which cannot end until it does
   */
  void kill(Runnable reap) {
    for (int round = 0; round < KILL_ROUNDS; round++) {
      List<Integer> alive = livingMembers();
      if (alive.isEmpty()) {
        return;
      }
      alive.forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
      LockSupport.parkNanos(10_000_000);
      reap.run();
    }
  }
}
