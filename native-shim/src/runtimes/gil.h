/* Follows CPython's GIL from the pthread calls that implement it, and calls no Python code. */
#pragma once
#include "base/base.h"
#include <link.h>

/* _PyRuntime, which holds the GIL's mutexes and condition variables. */
extern uintptr_t gil_runtime_start, gil_runtime_size;

static inline bool gil_owns(const void *address)
{
    return (uintptr_t)address - gil_runtime_start < gil_runtime_size;
}

void gil_look_in(const struct link_map *map);
/* A condition variable inside _PyRuntime is being signalled. */
void gil_signalled(const void *condition, uintptr_t site);
/* A mutex inside _PyRuntime is about to be locked, perhaps on the way to the GIL. */
void gil_before_lock(const void *mutex);
