#pragma once
#include <signal.h>
#include <stdbool.h>

/* Set by a runtime that has frames of its own to record for the dying thread. */
extern void (*crash_add_frames)(int pid, int tid);

/* Records fatal signals that nothing else handles, out of the program's sight. */
void crash_watch(void);
/* Takes the handlers away again. */
void crash_unwatch(void);
bool crash_is_handler(sighandler_t handler);
