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

static int wait_for_mutex(pthread_mutex_t *mutex, struct hold hold)
{
    if (!mutex_is_taken(mutex) || !mutex_is_ordinary(mutex) || !locking_may_split_waits())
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

static OUT_OF_LINE int lock_mutex_slowly(pthread_mutex_t *mutex, uintptr_t site)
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
    order_request(hold);
    struct hold outer = wait_begin(hold);
    int result = wait_for_mutex(mutex, hold);
    wait_end(outer);
    if (channels_has_signal_under(mutex))
        channels_locked(mutex);
    return locking_acquired(result, hold);
}

EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    if (IS_FORCING || !LIKELY(self.top == HOLDS_EMPTY && !mutex_is_taken(mutex)))
        return lock_mutex_slowly(mutex, LOCK_SITE);
    /* Noted before it is had, so that the call can be a jump. Readers check the owner. */
    struct hold hold = hold_of(RESOURCE_MUTEX, mutex, CALLER);
    self.top = HOLDS_EMPTY + 1;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    /* A hot lock is still noted from last time. */
    if (!LIKELY(self.hot_lock == hold.address &&
                self.holds[HOLDS_EMPTY + 1].tagged_site == hold.tagged_site)) {
        if (channels_has_signal_under(mutex)) {
            self.top = HOLDS_EMPTY;
            return lock_mutex_slowly(mutex, LOCK_SITE);
        }
        hold = hold_of(RESOURCE_MUTEX, mutex, LOCK_SITE);
        self.holds[HOLDS_EMPTY + 1] = hold;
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
    if (IS_FORCING || !LIKELY(self.top == HOLDS_EMPTY + 1 &&
                              self.holds[HOLDS_EMPTY + 1].address == (uintptr_t)mutex))
        return unlock_mutex_slowly(mutex);
    self.top = HOLDS_EMPTY;
    self.fresh_lock = 0;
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
