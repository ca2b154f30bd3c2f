#include "thread/locking.h"
#include "thread/channels.h"
#include "thread/generations.h"
#include "thread/handover.h"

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

unsigned locking_direct_in = -1U;

bool locking_is_direct(void)
{
    static unsigned indirect_in = -1U;
    unsigned generation = real_generation;
    if (indirect_in == generation)
        return false;
    bool direct = real_is_direct("pthread_mutex_lock") && real_is_direct("pthread_rwlock_wrlock") &&
                  real_is_direct("pthread_mutex_timedlock");
    *(direct ? &locking_direct_in : &indirect_in) = generation;
    return direct;
}

/* In a forked child, a library may renew a lock that it holds instead of unlocking it. */
void locking_renew(const void *lock, uintptr_t maker)
{
    for (uint32_t slot = 0; (slot = thread_find((uintptr_t)lock));)
        thread_remove(slot);
    generations_renew(lock, maker);
    if (process_has_threads && channels_is_nested((uintptr_t)lock))
        generations_note_change();
    self.fresh_lock = maker ? (uintptr_t)lock : 0;
    handover_expire((uintptr_t)lock);
}
