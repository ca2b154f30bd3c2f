package org.initwatch.runtime.cpython;

import java.util.List;
import java.util.Optional;
import org.initwatch.event.Frame;
import org.initwatch.event.Resource;
import org.initwatch.event.ThreadSample;
import org.initwatch.runtime.cpython.Claims.Claim;
import org.jspecify.annotations.Nullable;

/** Tells what a thread that sleeps inside the interpreter waits for, and who has that. */
final class PythonWaits {
  static final String IMPORTLIB = "importlib/_bootstrap.py";

  /** Stands for an owner that no longer exists, and of which nothing is known. */
  private static final PyThread GONE = new PyThread(Integer.MIN_VALUE, 0, List.of(), List.of());

  private final Interpreters python;
  private final PyObjects objects;
  private final Variables variables;
  private final ThreadObjects threadObjects;
  private final Claims claims;
  private final PlainLocks plainLocks;
  private final ForkRemains fork;

  /**
   * What a thread waits for.
   *
   * @param holder who has it, or is likely to
   * @param isSure whether nobody but the holder can release it
   */
  record Found(
      Resource resource, long address, String label, @Nullable Claim holder, boolean isSure) {}

  PythonWaits(
      Interpreters python,
      Variables variables,
      ThreadObjects threadObjects,
      ForkRemains fork,
      List<ThreadSample> samples) {
    this.python = python;
    this.objects = python.objects();
    this.threadObjects = threadObjects;
    this.fork = fork;
    this.variables = variables;
    claims = new Claims(python, variables);
    plainLocks = new PlainLocks(python, claims, fork, samples);
  }

  Found of(PyThread thread, Sleep sleep, List<Frame> nativeFrames) {
    Optional<PyThread> joined = threadObjects.joinedBy(thread, sleep);
    if (joined.isPresent()) {
      PyThread other = joined.get();
      return new Found(
          Resource.THREAD,
          other.handle(),
          threadObjects.nameOf(other),
          new Claim(other, other.handle(), -1, 0),
          true);
    }
    PyFrame top = thread.top();
    long object = AwaitedObjects.of(sleep, top, nativeFrames);
    if (top != null && object != 0) {
      if (top.code().is(ThreadObjects.THREADING, "wait") && object == top.variable("waiter")) {
        return unowned(thread, Signalling.behindCondition(python, thread));
      } else if (objects.is(object, AwaitedObjects.SIMPLE_QUEUE)) {
        return unowned(thread, Signalling.behindSimpleQueue(top, object));
      } else if (top.code().is(IMPORTLIB, "acquire")
          && object == python.dicts().attribute(top.variable("self"), "wakeup")) {
        return moduleLock(top.variable("self"));
      }
    }
    return lock(thread, sleep, object);
  }

  private Found lock(PyThread thread, Sleep sleep, long object) {
    if (objects.is(object, Sleep.LOCK)) {
      return plainLocks.find(thread, object, nameOf(object, thread));
    } else if (objects.is(object, Sleep.REENTRANT_LOCK)) {
      return owned(PythonResources.REENTRANT_LOCK, object, objects.bodyWord(object, 1), thread);
    } else if (AwaitedObjects.isFile(objects, object)) {
      long user = AwaitedObjects.userOfFile(sleep, object);
      return owned(PythonResources.FILE_LOCK, object, user, thread);
    }
    PyFrame top = thread.top();
    Claim importer = top != null && top.code().isIn(IMPORTLIB) ? globalImporter() : null;
    return importer != null && !importer.thread().equals(thread)
        ? new Found(PythonResources.IMPORT_LOCK, python.binary().runtime(), "", importer, true)
        : new Found(PythonResources.INNER_LOCK, sleep.futex(), "", null, false);
  }

  private Found unowned(PyThread thread, Signalling.Awaited awaited) {
    return new Found(
        awaited.resource(), awaited.object(), nameOf(awaited.object(), thread), null, false);
  }

  // An owner of zero is one that has got the lock, and has yet to say so.
  private Found owned(Resource resource, long lock, long handle, PyThread waiter) {
    String name = nameOf(lock, waiter);
    if (handle == 0) {
      return new Found(PythonResources.UNOWNED_LOCK, lock, name, null, false);
    }
    PyThread owner = threadWith(handle);
    Claim claim =
        claims.on(lock, List.of(owner)).stream()
            .findFirst()
            .or(() -> claims.byCalls(lock, owner))
            .orElse(new Claim(owner, lock, -1, 0));
    return new Found(resource, lock, name, claim, true);
  }

  private Found moduleLock(long lock) {
    String module = objects.text(python.dicts().attribute(lock, "name"));
    long handle = objects.number(python.dicts().attribute(lock, "owner"));
    if (handle == 0) {
      return new Found(PythonResources.INNER_LOCK, lock, "", null, false);
    }
    PyThread owner = threadWith(handle);
    Claim claim =
        claims.of(owner).stream()
            .filter(each -> python.dicts().attribute(each.object(), "_lock") == lock)
            .findFirst()
            .orElse(new Claim(owner, lock, -1, 0));
    return new Found(PythonResources.IMPORT, lock, module, claim, true);
  }

  // importlib takes it with a with statement around each call of a finder.
  private @Nullable Claim globalImporter() {
    return python.threads().stream()
        .flatMap(thread -> claims.of(thread).stream())
        .filter(claim -> objects.is(claim.object(), "_ImportLockContext"))
        .findFirst()
        .orElse(null);
  }

  // A thread that C started may leave Python with a lock, and come back to release it.
  private PyThread threadWith(long handle) {
    int tid = python.idOfThread(handle);
    return python
        .withHandle(handle)
        .or(() -> fork.withHandle(handle).filter(lost -> tid <= 0))
        .orElse(tid > 0 ? new PyThread(tid, handle, List.of(), List.of()) : GONE);
  }

  static Claim byNobodyKnown(long lock) {
    return new Claim(GONE, lock, -1, 0);
  }

  private String nameOf(long object, PyThread thread) {
    return python.process().isForReport() && object != 0 ? variables.nameOf(object, thread) : "";
  }
}
