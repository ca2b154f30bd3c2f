/* LLVM's C++ library, which has its own call_once, and locks a std::mutex out of line. A process
 * may have several copies, each with its own exceptions, so the shim exports none of this. */
#pragma once
#include "glibc/objects.h"

extern struct libcxx_locks {
    uintptr_t start, size; /* around all of the calls */
    struct machine_first_call calls[16];
} libcxx_locks;

/* In a lock's hook, its caller; or that one's, if it is one of those functions. */
#define LOCK_SITE libcxx_past_lock(CALLER, (uintptr_t)__builtin_dwarf_cfa())

static inline uintptr_t libcxx_past_lock(uintptr_t site, uintptr_t stack)
{
    if (LIKELY(site - libcxx_locks.start >= libcxx_locks.size))
        return site;
    for (size_t i = 0; i < COUNT(libcxx_locks.calls) && libcxx_locks.calls[i].site; i++)
        if (libcxx_locks.calls[i].site == site)
            return machine_unsigned(*(const uintptr_t *)(stack + libcxx_locks.calls[i].depth));
    return site;
}

/* Notes its lock functions, and routes its calls of call_once to run_libcxx_once. */
void libcxx_watch(const struct object *object);
/* Calls the call_once that the object in this slot would have called. */
void libcxx_call_once(uint32_t slot, void *flag, void (*routine)(void));
/* A first call binds the reference, past the shim. This takes it back. */
void libcxx_notice_binding(uint32_t slot);
