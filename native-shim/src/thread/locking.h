/* What the hooks of all kinds of lock share. */
#pragma once
#include "glibc/real.h"
#include "thread/order.h"
#include <errno.h>
#include <time.h>

/* A wait is made in two calls, so that only one that outlasts this limit is recorded. */
struct timespec locking_end_of_patience(void);

/* Whether glibc's own locks are next after the shim's, and the real_generation in which they were.
 */
bool locking_is_direct(void);
extern unsigned locking_direct_in;

/* False under another interposer, which must see the calls that the program made, and no others. */
static inline bool locking_may_split_waits(void)
{
    return (LIKELY(locking_direct_in == real_generation) || locking_is_direct()) && journal &&
           !sandboxed;
}

/* Lists the hold if the call's result says that it is had, and returns the result. */
static inline int locking_acquired(int result, struct hold hold)
{
    if (LIKELY(result == 0) || result == EOWNERDEAD) {
        thread_prepare();
        thread_push(hold);
    }
    return result;
}

/* Changes whenever an order that has been recorded could be worth another record. */
static inline uint32_t locking_stamp(void)
{
    return generations_changes + self.serial + self.epoch + self.turn;
}

/* The lock is initialised by the code at `maker`, or destroyed if that is 0. */
void locking_renew(const void *lock, uintptr_t maker);
