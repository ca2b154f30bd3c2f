/* The functions that the program would have called for the guards of C++ statics. */
#pragma once
#include "base/base.h"
#include <link.h>

/* NULL until a C++ runtime has been found. */
extern const struct guard_functions {
    int (*acquire)(uint32_t *);
    void (*release)(uint32_t *);
    void (*abort)(uint32_t *);
} * real_guards;

/* These are libstdc++'s bits. libc++abi has its own two in the second byte. */
enum { GUARD_DONE = 1, GUARD_PENDING = 0x100, GUARD_WAITING = 0x10000, GUARD_WAITING_LLVM = 0x400 };

static inline bool guard_is_pending(const uint32_t *guard)
{
    uint32_t state = LOAD(*guard);
    return state && !(state & GUARD_DONE);
}

static inline bool guard_has_waiters(const uint32_t *guard)
{
    return LOAD(*guard) & (GUARD_WAITING | GUARD_WAITING_LLVM);
}

/* Takes this object's, if it has them and none were found before. */
void guards_look_in(const struct link_map *map, bool stays_loaded);
