/* Records what a thread holds as it waits for another, and what that one had asked for. */
#pragma once
#include "thread/thread.h"

/* The calling thread is about to join `other`. */
void joins_begin(const struct thread *other, uintptr_t site);
/* The calling thread is waking another through `object`, or creating one if that is NULL. The other
 * may thus come after all that this one has done so far. */
void joins_signal(const void *object);
/* The calling thread, which holds the loader lock, has been woken through `object`. */
void joins_woken_under_loader_lock(const void *object, uintptr_t site);
/* A join of the thread with this handle, or this id, has succeeded. */
void joins_end(uintptr_t handle);
