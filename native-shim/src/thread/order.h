/* Records who asks for what while holding what, each distinct request once. */
#pragma once
#include "thread/record.h"

/* True the first time a key is given; true again if the key has been crowded out since. */
bool order_first_time(uint64_t key);

/* The calling thread is about to ask for this, and would wait without limit. */
void order_request(struct hold wanted);
/* The lock at this address was initialised or destroyed, so it is another lock from now on. */
void order_renew(const void *address);

enum { HOLD_VALUES = 4 };

/* These write the values of a hold, or of the list of what the thread really holds, and return
 * their end. */
uint64_t *order_put_hold(uint64_t *at, struct hold hold);
uint64_t *order_put_held(uint64_t *list, bool with_lone_guards);

/* For a load that has just begun: the native locks taken since the load before it began. */
void order_record_holds_of_load(void);

/* Tells the probe what the thread may now wait for. Returns what wait_end must be given. */
struct hold wait_begin(struct hold wanted);
void wait_end(struct hold outer);

/* Records a wait for use where the probe is denied. If it returns true, record the wait's end. */
bool order_record_blocked(struct hold wanted, int owner);
/* The same, for a wait not known to be long; each thread records a limited number of those. */
bool order_record_contended(struct hold wanted, int owner);
void order_record_unblocked(bool was_recorded);
