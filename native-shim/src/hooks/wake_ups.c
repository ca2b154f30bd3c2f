/* Condition variables, barriers and semaphores. */
#include "glibc/glibc_private.h"
#include "glibc/real.h"
#include "runtimes/gil.h"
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
    self.condition_mutex = (uintptr_t)mutex;
    uint32_t slot = thread_find((uintptr_t)mutex);
    if (slot && slot != self.top) {
        struct hold hold = hold_of(RESOURCE_MUTEX, mutex, site);
        thread_remove(slot);
        order_request(hold);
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

static void before_signal(const pthread_cond_t *condition, uintptr_t site)
{
    if (gil_owns(condition))
        gil_signalled(condition, site);
    else
        before_waking(condition);
}

/* The older version has another layout. Its callers, and those that name none, pass the shim by. */
EXPORT_AS(versioned_condition_wait, "pthread_cond_wait@GLIBC_2.3.2");
EXPORT_AS(versioned_condition_timed_wait, "pthread_cond_timedwait@GLIBC_2.3.2");
EXPORT_AS(versioned_condition_signal, "pthread_cond_signal@GLIBC_2.3.2");
EXPORT_AS(versioned_condition_broadcast, "pthread_cond_broadcast@GLIBC_2.3.2");

EXPORT int versioned_condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    before_condition_wait(condition, mutex, CALLER);
    if (!holds_loader_lock())
        return REAL(pthread_cond_wait)(condition, mutex);
    int result = REAL(pthread_cond_wait)(condition, mutex);
    joins_woken_under_loader_lock(condition, CALLER);
    return result;
}

EXPORT int versioned_condition_timed_wait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                          const struct timespec *limit)
{
    before_condition_wait(condition, mutex, CALLER);
    return REAL(pthread_cond_timedwait)(condition, mutex, limit);
}

EXPORT int versioned_condition_signal(pthread_cond_t *condition)
{
    before_signal(condition, CALLER);
    return REAL(pthread_cond_signal)(condition);
}

EXPORT int versioned_condition_broadcast(pthread_cond_t *condition)
{
    before_waking(condition);
    return REAL(pthread_cond_broadcast)(condition);
}

EXPORT_SINCE(pthread_cond_clockwait, "GLIBC_2.30");
EXPORT int versioned_pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                            clockid_t clock, const struct timespec *limit)
{
    before_condition_wait(condition, mutex, CALLER);
    return REAL_NEWEST(pthread_cond_clockwait)(condition, mutex, clock, limit);
}

EXPORT_SINCE(cnd_wait, "GLIBC_2.28");
EXPORT int versioned_cnd_wait(cnd_t *condition, mtx_t *mutex)
{
    before_condition_wait(condition, mutex, CALLER);
    int result = REAL_NEWEST(cnd_wait)(condition, mutex);
    if (holds_loader_lock())
        joins_woken_under_loader_lock(condition, CALLER);
    return result;
}

EXPORT_SINCE(cnd_timedwait, "GLIBC_2.28");
EXPORT int versioned_cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *limit)
{
    before_condition_wait(condition, mutex, CALLER);
    return REAL_NEWEST(cnd_timedwait)(condition, mutex, limit);
}

EXPORT_SINCE(cnd_signal, "GLIBC_2.28");
EXPORT int versioned_cnd_signal(cnd_t *condition)
{
    before_waking(condition);
    return REAL_NEWEST(cnd_signal)(condition);
}

EXPORT_SINCE(cnd_broadcast, "GLIBC_2.28");
EXPORT int versioned_cnd_broadcast(cnd_t *condition)
{
    before_waking(condition);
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
    return REAL(sem_post)(semaphore);
}

EXPORT int sem_wait(sem_t *semaphore)
{
    sharers_note(semaphore);
    int result = REAL(sem_wait)(semaphore);
    if (result == 0 && holds_loader_lock())
        joins_woken_under_loader_lock(semaphore, CALLER);
    return result;
}
