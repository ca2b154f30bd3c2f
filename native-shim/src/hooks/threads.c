/* Creates and joins, which tell what cannot happen at the same time. */
#include "glibc/handle.h"
#include "glibc/real.h"
#include "thread/channels.h"
#include "thread/joins.h"
#include "thread/order.h"
#include <threads.h>

enum { LAUNCH_SLOTS = 512 };

static struct launch {
    bool taken;
    uint32_t clock;
    void *argument;
    struct thread_origin origin;
    uint64_t lineage;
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
    self.clock = launch->clock;
    IF_FORCING(forcing_thread_began(launch->lineage));
    STORE(launch->taken, false);
    return routine(argument);
}

/* NULL if the new thread has to start without the shim. */
static struct launch *prepare_launch(uintptr_t routine, void *argument)
{
    thread_prepare();
    thread_notice_fork();
    process_has_threads = true;
    joins_signal(NULL);
    self.fresh_lock = 0;
    self.signals++;
    struct launch *launch = take_launch();
    if (launch) {
        channels_settle();
        launch->clock = clocks_publish();
        IF_FORCING(launch->lineage = forcing_next_lineage());
        launch->argument = argument;
        launch->origin = (struct thread_origin){routine, self.tid, self.epoch++};
    }
    return launch;
}

static int launched(int result, struct launch *launch)
{
    if (result != 0)
        STORE(launch->taken, false);
    return result;
}

EXPORT int pthread_create(pthread_t *handle, const pthread_attr_t *attributes,
                          void *(*routine)(void *), void *argument)
{
    struct launch *launch = prepare_launch((uintptr_t)routine, argument);
    return launch ? launched(REAL(pthread_create)(handle, attributes, start_thread, launch), launch)
                  : REAL(pthread_create)(handle, attributes, routine, argument);
}

/* start_thread ends in a jump, so it hands on a result of either type. */
EXPORT_SINCE(thrd_create, "GLIBC_2.28");
EXPORT int versioned_thrd_create(thrd_t *handle, thrd_start_t routine, void *argument)
{
    struct launch *launch = prepare_launch((uintptr_t)routine, argument);
    thrd_start_t start = (thrd_start_t)(uintptr_t)start_thread;
    return launch ? launched(REAL_NEWEST(thrd_create)(handle, start, launch), launch)
                  : REAL_NEWEST(thrd_create)(handle, routine, argument);
}

/* Static TLS is at the same distance from every thread's handle. NULL for a bad handle. */
static const struct thread *state_of(pthread_t handle)
{
    uintptr_t state = handle + ((uintptr_t)&self - handle_of_this_thread());
    return journal && is_readable(state) && is_readable(state + sizeof self - 1)
               ? (const struct thread *)state
               : NULL;
}

/* A join that gives up closes no cycle, but one that has succeeded orders two threads. */
static int joined(int result, pthread_t handle)
{
    thread_prepare();
    if (result == 0)
        joins_end(handle);
    return result;
}

typedef int join_function(pthread_t handle, void *value);

static int join_by(join_function *join, pthread_t handle, void *value, uintptr_t site)
{
    thread_prepare();
    const struct thread *other = state_of(handle);
    if (!other || other == &self)
        return join(handle, value);
    joins_begin(other, site);
    struct hold wanted = hold_of(RESOURCE_THREAD, (const void *)handle, site);
    IF_FORCING(forcing_before(wanted));
    bool recorded =
        (self.top > HOLDS_EMPTY || self.activities) && order_record_contended(wanted, other->tid);
    struct hold outer = wait_begin(wanted);
    int result = join(handle, value);
    wait_end(outer);
    order_record_unblocked(recorded);
    return joined(result, handle);
}

EXPORT int pthread_join(pthread_t handle, void **value)
{
    return join_by((join_function *)REAL(pthread_join), handle, (void *)value, CALLER);
}

EXPORT_SINCE(thrd_join, "GLIBC_2.28");
EXPORT int versioned_thrd_join(thrd_t handle, int *value)
{
    return join_by((join_function *)REAL_NEWEST(thrd_join), handle, value, CALLER);
}

EXPORT_SINCE(pthread_tryjoin_np, GLIBC_TIMED_JOINS);
EXPORT int versioned_pthread_tryjoin_np(pthread_t handle, void **value)
{
    return joined(REAL_NEWEST(pthread_tryjoin_np)(handle, value), handle);
}

EXPORT_SINCE(pthread_timedjoin_np, GLIBC_TIMED_JOINS);
EXPORT int versioned_pthread_timedjoin_np(pthread_t handle, void **value,
                                          const struct timespec *limit)
{
    return joined(REAL_NEWEST(pthread_timedjoin_np)(handle, value, limit), handle);
}

EXPORT_SINCE(pthread_clockjoin_np, "GLIBC_2.31");
EXPORT int versioned_pthread_clockjoin_np(pthread_t handle, void **value, clockid_t clock,
                                          const struct timespec *limit)
{
    return joined(REAL_NEWEST(pthread_clockjoin_np)(handle, value, clock, limit), handle);
}
