/* Records the stack of a new order, for the analyzer to unwind if the order is part of a hazard. */
#pragma once
#include "thread/thread.h"

/* Set by a runtime that has frames of its own to add. It may use the room as it likes. */
extern void (*callers_add_script)(void *room, size_t bytes);

/* Whether the process, and orders made at these sites, may have one more. */
bool callers_have_budget(uint64_t sites);
/* For the request that the thread has just recorded. */
void callers_record(void);
