#include "thread/locking.h"
#include "glibc/real.h"
#include "thread/generations.h"
#include "thread/handover.h"
#include <errno.h>

/* A wait is recorded once it has lasted this long, which keeps busy locks out of the journal. */
enum { PATIENCE_NANOSECONDS = 200000000, NANOSECONDS = 1000000000 };

struct timespec locking_end_of_patience(void)
{
    struct timespec limit = journal_now(CLOCK_REALTIME);
    limit.tv_nsec += PATIENCE_NANOSECONDS;
    limit.tv_sec += limit.tv_nsec / NANOSECONDS;
    limit.tv_nsec %= NANOSECONDS;
    return limit;
}

bool locking_may_split_waits(void)
{
    static unsigned known_in = -1U;
    static bool direct;
    if (known_in != real_generation) {
        direct = real_is_direct("pthread_mutex_lock") && real_is_direct("pthread_rwlock_wrlock") &&
                 real_is_direct("pthread_mutex_timedlock");
        known_in = real_generation;
    }
    return direct && journal && !sandboxed;
}

int locking_acquired(int result, struct hold hold)
{
    if (result == 0 || result == EOWNERDEAD) {
        thread_prepare();
        thread_push(hold);
    }
    return result;
}

/* In a forked child, a library may renew a lock that it holds instead of unlocking it. */
void locking_renew(const void *lock, uintptr_t maker)
{
    for (uint32_t slot = 0; (slot = thread_find((uintptr_t)lock));)
        thread_remove(slot);
    generations_renew(lock, maker);
    self.fresh_lock = maker ? (uintptr_t)lock : 0;
    handover_expire((uintptr_t)lock);
}
