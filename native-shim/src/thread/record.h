/* Writes records in the calling thread's name. */
#pragma once
#include "thread/startup.h"

void thread_record(const struct event *event);

#define RECORD(event_kind, ...) thread_record(&(struct event){.kind = (event_kind), __VA_ARGS__})

/* Set by whoever leaves a load pending, so that its end is recorded before anything later. */
extern void (*record_ends_of_loads)(void);

/* Records the end of loads that returned straight to their caller. */
static inline void loads_settle(void)
{
    if (self.pending_count)
        record_ends_of_loads();
}

void activity_begin(enum activity activity, uintptr_t stack, uintptr_t site, uintptr_t subject,
                    uint64_t flags, const char *name);
void activity_end(enum activity activity, uintptr_t stack, enum outcome outcome, uintptr_t result);
