/* What the probe reads of a process as a whole, by symbol. A test holds the Java side to it. */
#pragma once
#include "base/base.h"

enum { SIGNAL_COUNT = 64, INTERVAL_TIMERS = 3, TIMER_SLOTS = 32, SHARER_SLOTS = 256 };

/* The last handler that the program set for each signal, or 0 if it set none through libc. */
extern EXPORT uintptr_t initwatch_handlers[SIGNAL_COUNT];

/* The kernel shows no other process whether a timer is set. First come setitimer's three. */
extern EXPORT struct timer {
    int64_t pid;    /* A fork inherits the table, but no timer. */
    int64_t handle; /* its timer_t */
    int64_t set_at; /* in nanoseconds of CLOCK_MONOTONIC */
    int64_t delay;  /* on its own clock; 0 if it is not set */
    int64_t interval;
    int64_t pause; /* from when the setting before ran out to this one, or -1 if it had not */
} initwatch_timers[INTERVAL_TIMERS + TIMER_SLOTS];

/* Semaphores and condition variables with the first two threads that used each. After a fork,
 * that tells what the child inherited from what it made itself. */
extern EXPORT struct sharer {
    uintptr_t object;
    int32_t tids[2];
} initwatch_sharers[SHARER_SLOTS];

enum { FORK_CALLS = 64, FORK_THREADS = 128 };

/* In a fork of Python: where it was made, innermost first, and the threads that it left behind. */
extern EXPORT struct python_fork {
    uint32_t call_count, left_count;
    struct fork_call {
        uintptr_t code;
        intptr_t offset;
    } calls[FORK_CALLS];
    struct left_thread {
        uintptr_t handle, frame;
    } left[FORK_THREADS];
} initwatch_python_fork;
