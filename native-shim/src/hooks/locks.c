/* Mutexes, rwlocks and spin locks. */
#include "glibc/glibc_private.h"
#include "glibc/real.h"
#include "runtimes/gil.h"
#include "runtimes/jvm.h"
#include "thread/handover.h"
#include "thread/order.h"
#include <errno.h>

/* A wait is recorded once it has lasted this long, which keeps busy locks out of the journal. */
enum { PATIENCE_NANOSECONDS = 200000000, NANOSECONDS = 1000000000 };

static struct timespec end_of_patience(void)
{
    struct timespec limit = journal_now(CLOCK_REALTIME);
    limit.tv_nsec += PATIENCE_NANOSECONDS;
    limit.tv_sec += limit.tv_nsec / NANOSECONDS;
    limit.tv_nsec %= NANOSECONDS;
    return limit;
}

/* Another interposer must see the calls that the program made, and no others. */
static bool may_split_waits(void)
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

static int acquired(int result, struct hold hold)
{
    if (result == 0 || result == EOWNERDEAD) {
        thread_prepare();
        thread_push(hold);
    }
    return result;
}

static int wait_for_mutex(pthread_mutex_t *mutex, struct hold hold)
{
    if (!mutex_is_taken(mutex) || !mutex_is_ordinary(mutex) || !may_split_waits())
        return REAL(pthread_mutex_lock)(mutex);
    struct timespec limit = end_of_patience();
    int result = REAL(pthread_mutex_timedlock)(mutex, &limit);
    if (result != ETIMEDOUT)
        return result;
    bool recorded = order_record_blocked(hold, mutex_owner(mutex));
    result = REAL(pthread_mutex_lock)(mutex);
    order_record_unblocked(recorded);
    return result;
}

static OUT_OF_LINE int lock_mutex_slowly(pthread_mutex_t *mutex, uintptr_t site)
{
    thread_prepare();
    /* These runtimes order their own mutexes, and call no program's code under them. */
    if (gil_owns(mutex) || jvm_contains(site))
        return REAL(pthread_mutex_lock)(mutex);
    struct hold hold = hold_of(RESOURCE_MUTEX, mutex, site);
    if (mutex_owner(mutex) == self.tid && mutex_notices_relocking(mutex))
        return acquired(REAL(pthread_mutex_lock)(mutex), hold);
    order_request(hold);
    struct hold outer = wait_begin(hold);
    int result = wait_for_mutex(mutex, hold);
    wait_end(outer);
    return acquired(result, hold);
}

EXPORT int pthread_mutex_lock(pthread_mutex_t *mutex)
{
    if (!LIKELY(self.top == HOLDS_EMPTY && !mutex_is_taken(mutex)))
        return lock_mutex_slowly(mutex, CALLER);
    /* Noted before it is had, so that the call can be a jump. Readers check the owner. */
    struct hold hold = hold_of(RESOURCE_MUTEX, mutex, CALLER);
    self.top = HOLDS_EMPTY + 1;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    /* A hot lock is still noted from last time. */
    if (!LIKELY(self.hot_lock == hold.address &&
                self.holds[HOLDS_EMPTY + 1].tagged_site == hold.tagged_site)) {
        self.holds[HOLDS_EMPTY + 1] = hold;
        self.recent[recent_slot(hold.address)] = hold;
        self.hot_lock = hold.address;
    }
    return real.pthread_mutex_lock(mutex);
}

static OUT_OF_LINE int unlock_mutex_slowly(pthread_mutex_t *mutex)
{
    thread_prepare();
    loads_settle();
    if (!thread_release(mutex) && !mutex_notices_relocking(mutex) && !gil_owns(mutex)) {
        int owner = mutex_owner(mutex);
        if (owner && owner != self.tid && owner != self.former_tid)
            handover_note((uintptr_t)mutex);
    }
    return REAL(pthread_mutex_unlock)(mutex);
}

EXPORT int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    if (!LIKELY(self.top == HOLDS_EMPTY + 1 &&
                self.holds[HOLDS_EMPTY + 1].address == (uintptr_t)mutex))
        return unlock_mutex_slowly(mutex);
    self.top = HOLDS_EMPTY;
    return real.pthread_mutex_unlock(mutex);
}

/* A call that gives up cannot close a cycle, so it makes no request. */
EXPORT int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
    if (real_is_redirector(CALLER))
        return redirector.pthread_mutex_trylock(mutex);
    return acquired(REAL(pthread_mutex_trylock)(mutex), hold_of(RESOURCE_MUTEX, mutex, CALLER));
}

EXPORT int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *limit)
{
    return acquired(REAL(pthread_mutex_timedlock)(mutex, limit),
                    hold_of(RESOURCE_MUTEX, mutex, CALLER));
}

/* In a forked child, a library may renew a lock that it holds instead of unlocking it. */
static void renew(const void *lock)
{
    for (uint32_t slot = 0; (slot = thread_find((uintptr_t)lock));)
        thread_remove(slot);
    order_renew(lock);
    handover_expire((uintptr_t)lock);
}

EXPORT int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes)
{
    renew(mutex);
    return REAL(pthread_mutex_init)(mutex, attributes);
}

EXPORT int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
    renew(mutex);
    return REAL(pthread_mutex_destroy)(mutex);
}

static int lock_rwlock(pthread_rwlock_t *lock, struct hold hold)
{
    bool write = hold_resource(hold) == RESOURCE_WRITE_LOCK;
    int (*wait)(pthread_rwlock_t *) =
        write ? REAL(pthread_rwlock_wrlock) : REAL(pthread_rwlock_rdlock);
    order_request(hold);
    if (may_split_waits()) {
        if ((write ? REAL(pthread_rwlock_trywrlock) : REAL(pthread_rwlock_tryrdlock))(lock) == 0)
            return acquired(0, hold);
        struct timespec limit = end_of_patience();
        int result = (write ? REAL(pthread_rwlock_timedwrlock)
                            : REAL(pthread_rwlock_timedrdlock))(lock, &limit);
        if (result != ETIMEDOUT)
            return acquired(result, hold);
    }
    struct hold outer = wait_begin(hold);
    bool recorded = may_split_waits() && order_record_blocked(hold, 0);
    int result = wait(lock);
    order_record_unblocked(recorded);
    wait_end(outer);
    return acquired(result, hold);
}

EXPORT int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
    return lock_rwlock(lock, hold_of(RESOURCE_READ_LOCK, lock, CALLER));
}

EXPORT int pthread_rwlock_wrlock(pthread_rwlock_t *lock)
{
    return lock_rwlock(lock, hold_of(RESOURCE_WRITE_LOCK, lock, CALLER));
}

EXPORT int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock)
{
    if (real_is_redirector(CALLER))
        return redirector.pthread_rwlock_tryrdlock(lock);
    return acquired(REAL(pthread_rwlock_tryrdlock)(lock),
                    hold_of(RESOURCE_READ_LOCK, lock, CALLER));
}

EXPORT int pthread_rwlock_trywrlock(pthread_rwlock_t *lock)
{
    if (real_is_redirector(CALLER))
        return redirector.pthread_rwlock_trywrlock(lock);
    return acquired(REAL(pthread_rwlock_trywrlock)(lock),
                    hold_of(RESOURCE_WRITE_LOCK, lock, CALLER));
}

static void release_or_hand_over(const volatile void *lock)
{
    loads_settle();
    if (!thread_release(lock))
        handover_note((uintptr_t)lock);
}

EXPORT int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
    release_or_hand_over(lock);
    return REAL(pthread_rwlock_unlock)(lock);
}

EXPORT int pthread_rwlock_init(pthread_rwlock_t *lock, const pthread_rwlockattr_t *attributes)
{
    renew(lock);
    return REAL(pthread_rwlock_init)(lock, attributes);
}

EXPORT int pthread_rwlock_destroy(pthread_rwlock_t *lock)
{
    renew(lock);
    return REAL(pthread_rwlock_destroy)(lock);
}

EXPORT int pthread_spin_lock(pthread_spinlock_t *lock)
{
    struct hold hold = hold_of(RESOURCE_SPIN_LOCK, lock, CALLER);
    order_request(hold);
    struct hold outer = wait_begin(hold);
    int result = REAL(pthread_spin_lock)(lock);
    wait_end(outer);
    return acquired(result, hold);
}

EXPORT int pthread_spin_trylock(pthread_spinlock_t *lock)
{
    return acquired(REAL(pthread_spin_trylock)(lock), hold_of(RESOURCE_SPIN_LOCK, lock, CALLER));
}

EXPORT int pthread_spin_unlock(pthread_spinlock_t *lock)
{
    release_or_hand_over(lock);
    return REAL(pthread_spin_unlock)(lock);
}
