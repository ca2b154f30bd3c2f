#pragma once
#include "base/base.h"

/* What pthread_self gives, or 0 in an old glibc without libpthread. */
uintptr_t handle_from_glibc(void);

/* The calling thread's pthread_t. Where that is not the thread pointer, it lies below it by the
 * size of a structure that differs from glibc to glibc. */
static inline uintptr_t handle_of_this_thread(void)
{
    uintptr_t handle = MACHINE_HANDLE_IS_THREAD_POINTER ? 0 : handle_from_glibc();
    return handle ? handle : machine_thread_pointer();
}
