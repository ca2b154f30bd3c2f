package org.initwatch.event;

/** One event, with the thread it is about and its time in nanoseconds of CLOCK_MONOTONIC. */
public record Entry(long time, int pid, int tid, Event event) {}
