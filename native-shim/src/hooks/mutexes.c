/* POSIX's mutexes and C11's, which glibc makes of them without a call that the shim could see. */
#include "glibc/glibc_private.h"
#include "glibc/libcxx.h"
#include "glibc/real.h"
#include "runtimes/gil.h"
#include "runtimes/jvm.h"
#include "thread/channels.h"
#include "thread/handover.h"
#include "thread/locking.h"
#include <errno.h>
#include <threads.h>

static OUT_OF_LINE int wait_for_mutex(pthread_mutex_t *mutex, struct hold hold)
{
    if (!mutex_is_ordinary(mutex) || !locking_may_split_waits())
        return REAL(pthread_mutex_lock)(mutex);
    struct timespec limit = locking_end_of_patience();
    int result = REAL(pthread_mutex_timedlock)(mutex, &limit);
    if (result != ETIMEDOUT)
        return result;
    bool recorded = order_record_blocked(hold, mutex_owner(mutex));
    result = REAL(pthread_mutex_lock)(mutex);
    order_record_unblocked(recorded);
    return result;
}

static bool is_relocked_knowingly(const pthread_mutex_t *mutex)
{
    return mutex_owner(mutex) == self.tid && mutex_notices_relocking(mutex);
}

static bool is_in_slot(uint32_t slot, struct hold hold)
{
    return LIKELY(self.holds[slot].address == hold.address) &&
           LIKELY(self.holds[slot].tagged_site == hold.tagged_site);
}

static bool is_next_known(struct hold hold)
{
    return LIKELY(self.known_top > self.top) && is_in_slot(self.top + 1, hold);
}

/* Whether all that the thread holds could be taken again as it stands. */
static bool holds_are_known(void)
{
    uint32_t stamp = locking_stamp();
    if (self.known_stamp != stamp && self.known_top > FIRST_HOLD)
        self.known_top = FIRST_HOLD;
    self.known_stamp = stamp;
    return self.known_top >= self.top && process_has_threads;
}

static OUT_OF_LINE __attribute__((flatten)) int lock_mutex_slowly(pthread_mutex_t *mutex,
                                                                  uintptr_t site)
{
    thread_prepare();
    /* These runtimes order their own mutexes, and call no program's code under them. */
    if (gil_owns(mutex) || jvm_contains(site)) {
        IF_FORCING(gil_before_lock(mutex));
        return REAL(pthread_mutex_lock)(mutex);
    }
    struct hold hold = hold_of(RESOURCE_MUTEX, mutex, site);
    if (is_relocked_knowingly(mutex))
        return locking_acquired(REAL(pthread_mutex_lock)(mutex), hold);
    bool is_known = holds_are_known();
    is_known &= order_request(hold);
    struct hold outer = wait_begin(hold);
    int result = LIKELY(!mutex_is_taken(mutex)) ? REAL(pthread_mutex_lock)(mutex)
                                                : wait_for_mutex(mutex, hold);
    wait_end(outer);
    locking_acquired(result, hold);
    if (channels_has_signal_under(mutex))
        channels_locked(mutex);
    else if (is_known && result == 0 && self.known_top == self.top - 1)
        self.known_top = self.top;
    return result;
}

/* Another thread may yet take it first, and this wait could close a cycle, so the probe is told. */
static OUT_OF_LINE int lock_known_nested(pthread_mutex_t *mutex, uintptr_t site)
{
    struct hold hold = hold_of(RESOURCE_MUTEX, mutex, site);
    thread_note_recent(hold);
    struct hold outer = wait_begin(hold);
    int result = real.pthread_mutex_lock(mutex);
    wait_end(outer);
    if (!LIKELY(result == 0))
        return locking_acquired(result, hold);
    /* The slot is claimed before it is checked, since a signal's handler may have used it. */
    uint32_t slot = ++self.top;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (!is_in_slot(slot, hold)) {
        self.known_top = 0;
        self.holds[slot] = hold;
    }
    return 0;
}

EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    struct hold hold = hold_of(RESOURCE_MUTEX, mutex, CALLER);
    if (IS_FORCING || !LIKELY(!mutex_is_taken(mutex)))
        return lock_mutex_slowly(mutex, LOCK_SITE);
    if (!LIKELY(self.top == HOLDS_EMPTY))
        return is_next_known(hold) && LIKELY(self.known_stamp == locking_stamp()) &&
                       LIKELY(!self.pending_count)
                   ? lock_known_nested(mutex, CALLER)
                   : lock_mutex_slowly(mutex, LOCK_SITE);
    /* Noted before it is had, so that the call can be a jump. Readers check the owner. */
    self.top = FIRST_HOLD;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    /* A hot lock is still noted from last time. */
    if (!(LIKELY(self.hot_lock == hold.address) &&
          LIKELY(self.holds[FIRST_HOLD].tagged_site == hold.tagged_site))) {
        if (channels_has_signal_under(mutex)) {
            self.top = HOLDS_EMPTY;
            return lock_mutex_slowly(mutex, LOCK_SITE);
        }
        hold = hold_of(RESOURCE_MUTEX, mutex, LOCK_SITE);
        if (self.known_top < FIRST_HOLD || !is_in_slot(FIRST_HOLD, hold))
            self.known_top = FIRST_HOLD;
        self.holds[FIRST_HOLD] = hold;
        self.recent[recent_slot(hold.address)] = hold;
        self.hot_lock = hold.address;
    }
    return real.pthread_mutex_lock(mutex);
}

static void note_release(const pthread_mutex_t *mutex)
{
    thread_prepare();
    loads_settle();
    if (!thread_release(mutex) && !mutex_notices_relocking(mutex) && !gil_owns(mutex)) {
        int owner = mutex_owner(mutex);
        if (owner && owner != self.tid && owner != self.former_tid)
            handover_note((uintptr_t)mutex);
    }
}

static OUT_OF_LINE int unlock_mutex_slowly(pthread_mutex_t *mutex)
{
    note_release(mutex);
    return REAL(pthread_mutex_unlock)(mutex);
}

EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    if (IS_FORCING || !thread_pop(mutex))
        return unlock_mutex_slowly(mutex);
    return real.pthread_mutex_unlock(mutex);
}

/* A call that gives up cannot close a cycle, so it makes no request. */
EXPORT int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    if (real_is_redirector(CALLER))
        return redirector.pthread_mutex_trylock(mutex);
    return locking_acquired(REAL(pthread_mutex_trylock)(mutex),
                            hold_of(RESOURCE_MUTEX, mutex, LOCK_SITE));
}

EXPORT int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *limit)
{
    return locking_acquired(REAL(pthread_mutex_timedlock)(mutex, limit),
                            hold_of(RESOURCE_MUTEX, mutex, CALLER));
}

EXPORT int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes)
{
    locking_renew(mutex, CALLER);
    return REAL(pthread_mutex_init)(mutex, attributes);
}

EXPORT int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
    locking_renew(mutex, 0);
    return REAL(pthread_mutex_destroy)(mutex);
}

EXPORT_SINCE(pthread_mutex_clocklock, "GLIBC_2.30");
EXPORT int versioned_pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock,
                                             const struct timespec *limit)
{
    return locking_acquired(REAL_NEWEST(pthread_mutex_clocklock)(mutex, clock, limit),
                            hold_of(RESOURCE_MUTEX, mutex, CALLER));
}

EXPORT_SINCE(mtx_lock, "GLIBC_2.28");
EXPORT int versioned_mtx_lock(mtx_t *mutex)
{
    thread_prepare();
    const pthread_mutex_t *inner = (const pthread_mutex_t *)mutex;
    struct hold hold = hold_of(RESOURCE_MUTEX, mutex, CALLER);
    if (is_relocked_knowingly(inner))
        return locking_acquired(REAL_NEWEST(mtx_lock)(mutex), hold);
    order_request(hold);
    bool recorded = mutex_is_taken(inner) && order_record_contended(hold, mutex_owner(inner));
    struct hold outer = wait_begin(hold);
    int result = REAL_NEWEST(mtx_lock)(mutex);
    wait_end(outer);
    channels_locked(mutex);
    order_record_unblocked(recorded);
    return locking_acquired(result, hold);
}

EXPORT_SINCE(mtx_trylock, "GLIBC_2.28");
EXPORT int versioned_mtx_trylock(mtx_t *mutex)
{
    return locking_acquired(REAL_NEWEST(mtx_trylock)(mutex),
                            hold_of(RESOURCE_MUTEX, mutex, CALLER));
}

EXPORT_SINCE(mtx_timedlock, "GLIBC_2.28");
EXPORT int versioned_mtx_timedlock(mtx_t *mutex, const struct timespec *limit)
{
    return locking_acquired(REAL_NEWEST(mtx_timedlock)(mutex, limit),
                            hold_of(RESOURCE_MUTEX, mutex, CALLER));
}

EXPORT_SINCE(mtx_unlock, "GLIBC_2.28");
EXPORT int versioned_mtx_unlock(mtx_t *mutex)
{
    note_release((pthread_mutex_t *)mutex);
    return REAL_NEWEST(mtx_unlock)(mutex);
}

EXPORT_SINCE(mtx_init, "GLIBC_2.28");
EXPORT int versioned_mtx_init(mtx_t *mutex, int type)
{
    locking_renew(mutex, CALLER);
    return REAL_NEWEST(mtx_init)(mutex, type);
}

EXPORT_SINCE(mtx_destroy, "GLIBC_2.28");
EXPORT void versioned_mtx_destroy(mtx_t *mutex)
{
    locking_renew(mutex, 0);
    REAL_NEWEST(mtx_destroy)(mutex);
}
