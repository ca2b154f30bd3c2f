/* Condition variables, barriers and semaphores. */
#include "glibc/glibc_private.h"
#include "glibc/real.h"
#include "runtimes/gil.h"
#include "runtimes/jvm.h"
#include "thread/channels.h"
#include "thread/joins.h"
#include "thread/order.h"
#include "thread/sharers.h"
#include <threads.h>

/* Waking from a condition wait asks for its mutex again, under whatever else is held. */
static void before_condition_wait(const void *condition, const void *mutex, uintptr_t site)
{
    if (gil_owns(mutex))
        return;
    sharers_note(condition);
    channels_await(condition, mutex);
    self.condition_mutex = (uintptr_t)mutex;
    uint32_t slot = thread_find((uintptr_t)mutex);
    if (slot && slot != self.top) {
        struct hold hold = hold_of(RESOURCE_MUTEX, mutex, site);
        thread_remove(slot);
        order_request_made(hold);
        thread_push(hold);
    }
}

static bool holds_loader_lock(void)
{
    return self.top > HOLDS_EMPTY && mutex_owner(loader_locks.load) == self.tid;
}

static void before_waking(const void *object)
{
    sharers_note(object);
    joins_signal(object);
}

/* These runtimes use condition variables for their locks, which order nothing. */
static bool carries_order(const void *condition, uintptr_t site)
{
    return !gil_owns(condition) && !jvm_contains(site);
}

static void before_signal(const void *condition, bool wakes_all, uintptr_t site)
{
    before_waking(condition);
    if (carries_order(condition, site))
        channels_signal(condition, wakes_all);
}

static int after_wait(int result, const void *condition, const void *mutex)
{
    if (result == 0)
        channels_woken(condition, mutex);
    return result;
}

static int after_taking(int result, const sem_t *semaphore, uintptr_t site)
{
    if (result == 0 && !jvm_contains(site))
        channels_take((uintptr_t)semaphore);
    return result;
}

/* An older version has another layout. Its callers, and those that name none, pass the shim by. */
EXPORT_AS(versioned_condition_wait, "pthread_cond_wait@" GLIBC_CONDITIONS);
EXPORT_AS(versioned_condition_timed_wait, "pthread_cond_timedwait@" GLIBC_CONDITIONS);
EXPORT_AS(versioned_condition_signal, "pthread_cond_signal@" GLIBC_CONDITIONS);
EXPORT_AS(versioned_condition_broadcast, "pthread_cond_broadcast@" GLIBC_CONDITIONS);

EXPORT int versioned_condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    before_condition_wait(condition, mutex, CALLER);
    if (!carries_order(condition, CALLER) && !holds_loader_lock())
        return REAL(pthread_cond_wait)(condition, mutex);
    int result = REAL(pthread_cond_wait)(condition, mutex);
    if (holds_loader_lock())
        joins_woken_under_loader_lock(condition, CALLER);
    return after_wait(result, condition, mutex);
}

EXPORT int versioned_condition_timed_wait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                          const struct timespec *limit)
{
    before_condition_wait(condition, mutex, CALLER);
    if (!carries_order(condition, CALLER))
        return REAL(pthread_cond_timedwait)(condition, mutex, limit);
    return after_wait(REAL(pthread_cond_timedwait)(condition, mutex, limit), condition, mutex);
}

EXPORT int versioned_condition_signal(pthread_cond_t *condition)
{
    if (gil_owns(condition))
        gil_signalled(condition, CALLER);
    else
        before_signal(condition, false, CALLER);
    return REAL(pthread_cond_signal)(condition);
}

EXPORT int versioned_condition_broadcast(pthread_cond_t *condition)
{
    before_signal(condition, true, CALLER);
    return REAL(pthread_cond_broadcast)(condition);
}

EXPORT_SINCE(pthread_cond_clockwait, "GLIBC_2.30");
EXPORT int versioned_pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                            clockid_t clock, const struct timespec *limit)
{
    before_condition_wait(condition, mutex, CALLER);
    return after_wait(REAL_NEWEST(pthread_cond_clockwait)(condition, mutex, clock, limit),
                      condition, mutex);
}

EXPORT_SINCE(cnd_wait, "GLIBC_2.28");
EXPORT int versioned_cnd_wait(cnd_t *condition, mtx_t *mutex)
{
    before_condition_wait(condition, mutex, CALLER);
    int result = REAL_NEWEST(cnd_wait)(condition, mutex);
    if (holds_loader_lock())
        joins_woken_under_loader_lock(condition, CALLER);
    return after_wait(result, condition, mutex);
}

EXPORT_SINCE(cnd_timedwait, "GLIBC_2.28");
EXPORT int versioned_cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *limit)
{
    before_condition_wait(condition, mutex, CALLER);
    return after_wait(REAL_NEWEST(cnd_timedwait)(condition, mutex, limit), condition, mutex);
}

EXPORT_SINCE(cnd_signal, "GLIBC_2.28");
EXPORT int versioned_cnd_signal(cnd_t *condition)
{
    before_signal(condition, false, CALLER);
    return REAL_NEWEST(cnd_signal)(condition);
}

EXPORT_SINCE(cnd_broadcast, "GLIBC_2.28");
EXPORT int versioned_cnd_broadcast(cnd_t *condition)
{
    before_signal(condition, true, CALLER);
    return REAL_NEWEST(cnd_broadcast)(condition);
}

EXPORT int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    joins_signal(NULL);
    return REAL(pthread_barrier_wait)(barrier);
}

EXPORT int sem_post(sem_t *semaphore)
{
    before_waking(semaphore);
    if (!jvm_contains(CALLER))
        channels_post((uintptr_t)semaphore);
    return REAL(sem_post)(semaphore);
}

EXPORT int sem_wait(sem_t *semaphore)
{
    sharers_note(semaphore);
    int result = REAL(sem_wait)(semaphore);
    if (result == 0 && holds_loader_lock())
        joins_woken_under_loader_lock(semaphore, CALLER);
    return after_taking(result, semaphore, CALLER);
}

EXPORT int sem_trywait(sem_t *semaphore)
{
    sharers_note(semaphore);
    return after_taking(REAL(sem_trywait)(semaphore), semaphore, CALLER);
}

EXPORT int sem_timedwait(sem_t *semaphore, const struct timespec *limit)
{
    sharers_note(semaphore);
    return after_taking(REAL(sem_timedwait)(semaphore, limit), semaphore, CALLER);
}

EXPORT_SINCE(sem_clockwait, "GLIBC_2.30");
EXPORT int versioned_sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *limit)
{
    sharers_note(semaphore);
    return after_taking(REAL_NEWEST(sem_clockwait)(semaphore, clock, limit), semaphore, CALLER);
}
