/* Requests for the loader's locks, which glibc takes with no call that could be hooked. */
#pragma once
#include "thread/thread.h"

/* The thread is about to take a loader lock. True if it was recorded as blocked. */
bool loader_locks_request(enum resource lock, uintptr_t site);
/* A load of the calling thread has mapped new objects, for which it took the other two locks. */
void loader_locks_note_mapping(void);
