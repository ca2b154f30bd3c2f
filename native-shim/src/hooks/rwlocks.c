/* Rwlocks and spin locks. */
#include "glibc/real.h"
#include "thread/handover.h"
#include "thread/locking.h"
#include <errno.h>

static OUT_OF_LINE int wait_for_rwlock(pthread_rwlock_t *lock, struct hold hold)
{
    bool write = hold_resource(hold) == RESOURCE_WRITE_LOCK;
    if (locking_may_split_waits()) {
        struct timespec limit = locking_end_of_patience();
        int result = (write ? REAL(pthread_rwlock_timedwrlock)
                            : REAL(pthread_rwlock_timedrdlock))(lock, &limit);
        if (result != ETIMEDOUT)
            return locking_acquired(result, hold);
    }
    struct hold outer = wait_begin(hold);
    bool recorded = locking_may_split_waits() && order_record_blocked(hold, 0);
    int result = (write ? REAL(pthread_rwlock_wrlock) : REAL(pthread_rwlock_rdlock))(lock);
    order_record_unblocked(recorded);
    wait_end(outer);
    return locking_acquired(result, hold);
}

static inline __attribute__((always_inline)) int lock_rwlock(pthread_rwlock_t *lock,
                                                             enum resource resource, uintptr_t site)
{
    struct hold hold = hold_of(resource, lock, site);
    order_request(hold);
    if (LIKELY(locking_may_split_waits() &&
               (resource == RESOURCE_WRITE_LOCK ? REAL(pthread_rwlock_trywrlock)
                                                : REAL(pthread_rwlock_tryrdlock))(lock) == 0))
        return locking_acquired(0, hold);
    return wait_for_rwlock(lock, hold);
}

EXPORT int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
    return lock_rwlock(lock, RESOURCE_READ_LOCK, CALLER);
}

EXPORT int pthread_rwlock_wrlock(pthread_rwlock_t *lock)
{
    return lock_rwlock(lock, RESOURCE_WRITE_LOCK, CALLER);
}

EXPORT int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock)
{
    if (real_is_redirector(CALLER))
        return redirector.pthread_rwlock_tryrdlock(lock);
    return locking_acquired(REAL(pthread_rwlock_tryrdlock)(lock),
                            hold_of(RESOURCE_READ_LOCK, lock, CALLER));
}

EXPORT int pthread_rwlock_trywrlock(pthread_rwlock_t *lock)
{
    if (real_is_redirector(CALLER))
        return redirector.pthread_rwlock_trywrlock(lock);
    return locking_acquired(REAL(pthread_rwlock_trywrlock)(lock),
                            hold_of(RESOURCE_WRITE_LOCK, lock, CALLER));
}

EXPORT int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *limit)
{
    return locking_acquired(REAL(pthread_rwlock_timedrdlock)(lock, limit),
                            hold_of(RESOURCE_READ_LOCK, lock, CALLER));
}

EXPORT int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *limit)
{
    return locking_acquired(REAL(pthread_rwlock_timedwrlock)(lock, limit),
                            hold_of(RESOURCE_WRITE_LOCK, lock, CALLER));
}

EXPORT_SINCE(pthread_rwlock_clockrdlock, "GLIBC_2.30");
EXPORT int versioned_pthread_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t clock,
                                                const struct timespec *limit)
{
    return locking_acquired(REAL_NEWEST(pthread_rwlock_clockrdlock)(lock, clock, limit),
                            hold_of(RESOURCE_READ_LOCK, lock, CALLER));
}

EXPORT_SINCE(pthread_rwlock_clockwrlock, "GLIBC_2.30");
EXPORT int versioned_pthread_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t clock,
                                                const struct timespec *limit)
{
    return locking_acquired(REAL_NEWEST(pthread_rwlock_clockwrlock)(lock, clock, limit),
                            hold_of(RESOURCE_WRITE_LOCK, lock, CALLER));
}

static OUT_OF_LINE void release_or_hand_over(const volatile void *lock)
{
    loads_settle();
    if (!thread_release(lock))
        handover_note((uintptr_t)lock);
}

EXPORT int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
    if (IS_FORCING || !thread_pop(lock))
        release_or_hand_over(lock);
    return REAL(pthread_rwlock_unlock)(lock);
}

EXPORT int pthread_rwlock_init(pthread_rwlock_t *lock, const pthread_rwlockattr_t *attributes)
{
    locking_renew(lock, CALLER);
    return REAL(pthread_rwlock_init)(lock, attributes);
}

EXPORT int pthread_rwlock_destroy(pthread_rwlock_t *lock)
{
    locking_renew(lock, 0);
    return REAL(pthread_rwlock_destroy)(lock);
}

EXPORT int pthread_spin_lock(pthread_spinlock_t *lock)
{
    struct hold hold = hold_of(RESOURCE_SPIN_LOCK, lock, CALLER);
    order_request(hold);
    struct hold outer = wait_begin(hold);
    int result = REAL(pthread_spin_lock)(lock);
    wait_end(outer);
    return locking_acquired(result, hold);
}

EXPORT int pthread_spin_trylock(pthread_spinlock_t *lock)
{
    return locking_acquired(REAL(pthread_spin_trylock)(lock),
                            hold_of(RESOURCE_SPIN_LOCK, lock, CALLER));
}

EXPORT int pthread_spin_unlock(pthread_spinlock_t *lock)
{
    if (IS_FORCING || !thread_pop(lock))
        release_or_hand_over(lock);
    return REAL(pthread_spin_unlock)(lock);
}
