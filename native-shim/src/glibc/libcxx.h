/* LLVM's C++ library, which has its own call_once, and locks a std::mutex out of line. */
#pragma once
#include "glibc/objects.h"

#define LIBCXX_CALL_ONCE "_ZNSt3__111__call_onceERVmPvPFvS2_E"

typedef void libcxx_once_function(void *flag, void *argument, void (*routine)(void *));

extern struct libcxx_locks {
    uintptr_t start, size; /* of the library that has them */
    struct machine_first_call calls[4];
} libcxx_locks;

/* In a lock's hook, its caller; or that one's, if it is one of those functions. */
#define LOCK_SITE libcxx_past_lock(CALLER, (uintptr_t)__builtin_dwarf_cfa())

static inline uintptr_t libcxx_past_lock(uintptr_t site, uintptr_t stack)
{
    if (LIKELY(site - libcxx_locks.start >= libcxx_locks.size))
        return site;
    for (size_t i = 0; i < COUNT(libcxx_locks.calls); i++)
        if (libcxx_locks.calls[i].site == site)
            return *(const uintptr_t *)(stack + libcxx_locks.calls[i].depth);
    return site;
}

void libcxx_look_in(const struct object *object);
/* The first one that is loaded, so that all who wait for a flag wait in one place. */
libcxx_once_function *libcxx_call_once(void);
