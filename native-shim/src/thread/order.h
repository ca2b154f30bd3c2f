/* Records who asks for what while holding what, each distinct request once. */
#pragma once
#include "thread/forcing.h"
#include "thread/order_keys.h"
#include "thread/record.h"

/* The calling thread has asked for this, and would have waited without limit. */
void order_request_made(struct hold wanted);
/* The same, without a native stack. True if the caller is to record a stack of its own. */
bool order_note_request(struct hold wanted);
/* The same, with all that the thread holds, and even if that is nothing or nothing new. */
void order_record_as_it_is(struct hold wanted);

/* The same as the first, where it is yet to ask. True if that is sure to need no record. */
static inline bool order_request(struct hold wanted)
{
    IF_FORCING(forcing_before(wanted));
    bool is_known = order_needs_no_record(wanted);
    if (LIKELY(is_known))
        thread_note_recent(wanted);
    else
        order_request_made(wanted);
    return is_known;
}

enum { HOLD_VALUES = 4 };

/* These write the values of a hold, or of the list of what the thread really holds, and return
 * their end. */
uint64_t *order_put_hold(uint64_t *at, struct hold hold);
uint64_t *order_put_held(uint64_t *list, bool with_lone_guards);

/* For a load that has just begun: the native locks taken since the load before it began. */
void order_record_holds_of_load(void);

/* Tells the probe what the thread may now wait for. Returns what wait_end must be given. */
static inline struct hold wait_begin(struct hold wanted)
{
    struct hold outer = self.waiting;
    self.wait_count++;
    self.waiting = wanted;
    return outer;
}

static inline void wait_end(struct hold outer)
{
    self.waiting = outer;
}

/* Records a wait for use where the probe is denied. If it returns true, record the wait's end. */
bool order_record_blocked(struct hold wanted, int owner);
/* The same, for a wait not known to be long; each thread records a limited number of those. */
bool order_record_contended(struct hold wanted, int owner);
void order_record_unblocked(bool was_recorded);
