package org.initwatch.probe;

/** What a look is for, and so which threads it may stop. */
public enum Depth {
  /** To find a lead. It stops only a thread that has long seemed to spin, once. */
  LIGHT,
  /** To confirm the last look's deadlock, by stopping its threads. Adds names and lines. */
  FULL,
  /** To tell where the sleeping threads stand. It stops only what a light look would. */
  GLANCE,
  /** To tell where every thread stands. One that may be in a system call has no stack. */
  SURVEY,
  /** The same for a process that is killed next, so that every thread has its stack. */
  LAST;

  boolean isOverview() {
    return this == GLANCE || stopsRunners();
  }

  boolean stopsRunners() {
    return this == SURVEY || this == LAST;
  }
}
