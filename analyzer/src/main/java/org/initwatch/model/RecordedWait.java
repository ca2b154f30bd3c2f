package org.initwatch.model;

import org.initwatch.event.Resource;

/** A wait that the shim saw a thread begin. The thread's next record ends it. */
public final class RecordedWait {
  private final int tid;
  private final Resource resource;
  private final int owner;
  private final long start;
  private long end;
  private boolean open = true;

  RecordedWait(int tid, Resource resource, int owner, long start) {
    this.tid = tid;
    this.resource = resource;
    this.owner = owner;
    this.start = start;
    this.end = start;
  }

  public int tid() {
    return tid;
  }

  public Resource resource() {
    return resource;
  }

  /** Zero when it is not known. */
  public int owner() {
    return owner;
  }

  public long start() {
    return start;
  }

  /** Its start, while it is open. */
  public long end() {
    return end;
  }

  public boolean isOpen() {
    return open;
  }

  void close(long time) {
    end = Math.max(start, time);
    open = false;
  }
}
