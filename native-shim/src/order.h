/* Records who asks for what while holding what, each distinct request once. */
#pragma once
#include "thread.h"

/* True the first time a key is given; true again if the key has been crowded out since. */
bool order_first_time(uint64_t key);

/* The calling thread is about to ask for this, and would wait without limit. */
void order_request(struct hold wanted);
/* The lock at this address was initialised or destroyed, so it is another lock from now on. */
void order_renew(const void *address);
/* The calling thread is about to join `other`. */
void order_join(const struct thread *other, uintptr_t site);

/* The calling thread is waking another through `object`, or creating one if that is NULL. The other
 * may thus come after all that this one has done so far. */
void order_signal(const void *object);
/* The calling thread, which holds the loader lock, has been woken through `object`. */
void order_woken_under_loader_lock(const void *object, uintptr_t site);

/* Tells the probe what the thread may now wait for. Returns what wait_end must be given. */
struct hold wait_begin(struct hold wanted);
void wait_end(struct hold outer);

/* Records a wait for use where the probe is denied. If it returns true, record the wait's end. */
bool order_record_blocked(struct hold wanted, int owner);
/* The same, for a wait not known to be long; each thread records a limited number of those. */
bool order_record_contended(struct hold wanted, int owner);
void order_record_unblocked(bool was_recorded);
