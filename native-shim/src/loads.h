/* The begin and end of dlopen and dlmopen, and requests for the loader's locks. */
#pragma once
#include "thread.h"

/* Whether code may be running in a namespace that the shim cannot see. */
extern bool loads_used_namespaces;

/* The thread is about to take a loader lock. True if it was recorded as blocked. */
bool loads_request(enum resource lock, uintptr_t site);
/* A load of the calling thread has mapped new objects, for which it took the other two locks. */
void loads_mapped_objects(void);

void loads_settle_pending(void);

/* Records the end of loads that returned straight to their caller. */
static inline void loads_settle(void)
{
    if (self.pending_count)
        loads_settle_pending();
}
