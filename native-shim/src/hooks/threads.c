/* Creates, joins and wake-ups, which tell what cannot happen at the same time. */
#include "glibc/glibc_private.h"
#include "glibc/real.h"
#include "runtimes/gil.h"
#include "thread/joins.h"
#include "thread/order.h"
#include "thread/sharers.h"

enum { LAUNCH_SLOTS = 512 };

static struct launch {
    bool taken;
    void *argument;
    struct thread_origin origin;
} launches[LAUNCH_SLOTS];

static struct launch *take_launch(void)
{
    for (int i = 0; journal && i < LAUNCH_SLOTS; i++)
        if (!__atomic_exchange_n(&launches[i].taken, true, __ATOMIC_ACQUIRE))
            return &launches[i];
    return NULL;
}

static void *start_thread(void *slot)
{
    struct launch *launch = slot;
    void *argument = launch->argument;
    void *(*routine)(void *) = (void *(*)(void *))launch->origin.routine;
    thread_announce(&launch->origin);
    STORE(launch->taken, false);
    return routine(argument);
}

EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument)
{
    thread_prepare();
    thread_notice_fork();
    process_has_threads = true;
    joins_signal(NULL);
    struct launch *launch = take_launch();
    if (!launch)
        return REAL(pthread_create)(handle, attributes, routine, argument);
    launch->argument = argument;
    launch->origin = (struct thread_origin){(uintptr_t)routine, self.tid, self.epoch++};
    int result = REAL(pthread_create)(handle, attributes, start_thread, launch);
    if (result != 0)
        STORE(launch->taken, false);
    return result;
}

/* Static TLS is at the same distance from every thread's handle. NULL for a bad handle. */
static const struct thread *state_of(pthread_t handle)
{
    uintptr_t state = handle + ((uintptr_t)&self - machine_thread_pointer());
    return journal && is_readable(state) && is_readable(state + sizeof self - 1)
               ? (const struct thread *)state
               : NULL;
}

EXPORT int pthread_join(pthread_t handle, void **value)
{
    thread_prepare();
    const struct thread *other = state_of(handle);
    if (!other || other == &self)
        return REAL(pthread_join)(handle, value);
    joins_begin(other, CALLER);
    struct hold wanted = hold_of(RESOURCE_THREAD, (const void *)handle, CALLER);
    bool recorded =
        (self.top > HOLDS_EMPTY || self.activities) && order_record_contended(wanted, other->tid);
    struct hold outer = wait_begin(wanted);
    int result = REAL(pthread_join)(handle, value);
    wait_end(outer);
    order_record_unblocked(recorded);
    if (result == 0)
        RECORD(KIND_THREAD_JOINED, VALUES(handle, ++self.epoch));
    return result;
}

/* Waking from a condition wait asks for its mutex again, under whatever else is held. */
static void before_condition_wait(const pthread_cond_t *condition, const pthread_mutex_t *mutex,
                                  uintptr_t site)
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
