#include "thread/sharers.h"
#include "glibc/real.h"
#include "thread/channels.h"
#include <threads.h>

struct sharer initwatch_sharers[SHARER_SLOTS];

static void forget(const void *object)
{
    channels_forget(object);
    if (sharer_slot(object)->object == (uintptr_t)object)
        sharer_slot(object)->object = 0;
}

EXPORT int sem_init(sem_t *semaphore, int shared, unsigned value)
{
    forget(semaphore);
    return REAL(sem_init)(semaphore, shared, value);
}

EXPORT_SINCE(cnd_init, "GLIBC_2.28");
EXPORT int versioned_cnd_init(cnd_t *condition)
{
    forget(condition);
    return REAL_NEWEST(cnd_init)(condition);
}

EXPORT_AS(versioned_condition_init, "pthread_cond_init@" GLIBC_CONDITIONS);
EXPORT int versioned_condition_init(pthread_cond_t *condition, const pthread_condattr_t *attributes)
{
    forget(condition);
    return REAL(pthread_cond_init)(condition, attributes);
}

/* C++ calls this one, and not the one above. */
EXPORT_AS(versioned_condition_destroy, "pthread_cond_destroy@" GLIBC_CONDITIONS);
EXPORT int versioned_condition_destroy(pthread_cond_t *condition)
{
    forget(condition);
    return REAL(pthread_cond_destroy)(condition);
}
