/* Starts the shim at its first use, which may come before any constructor. */
#pragma once
#include "thread/thread.h"

/* The real executable's path. */
extern char startup_executable[PATH_BYTES];

/* Set by a runtime that has something to note in the child of a fork. */
extern void (*startup_after_fork)(void);

/* Announces the calling thread, after starting the shim if that is still to do. */
void thread_announce(const struct thread_origin *origin);
/* The part that needs libc; called before the first constructor that the shim sees. */
void startup_finish(void);

static inline void thread_prepare(void)
{
    if (!LIKELY(self.top))
        thread_announce(NULL);
}
