/* A scenario is a function that host.c runs by name: from main, or from a constructor. */
#pragma once
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Longer than the watcher needs to start and to look several times. */
enum { LONG_MILLISECONDS = 3000 };

static inline void nap(long milliseconds)
{
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0)
        ;
}

static inline pthread_t spawn(void *(*routine)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, routine, argument) != 0)
        abort();
    return thread;
}

/* Paces threads in a way that no detector can see. */
static inline void meet(atomic_int *arrived, int count)
{
    for (++*arrived; *arrived < count;)
        nap(1);
}

static __attribute__((noinline, unused)) void nest(pthread_mutex_t *outer, pthread_mutex_t *inner)
{
    pthread_mutex_lock(outer);
    pthread_mutex_lock(inner);
    pthread_mutex_unlock(inner);
    pthread_mutex_unlock(outer);
}

static inline void *tick_for_ever(void *unused)
{
    for (;;)
        nap(20);
    return unused;
}

/* From host.c: yields for ever. */
__attribute__((weak)) void in_the_programs_own_spin(void);

/* From runtime.c: a stand-in for a GPU runtime, in a library of its own. */
void runtime_call(void);
void runtime_set_hook(void (*hook)(void));
void runtime_start_tool(const char *library, const char *entry_point);
void runtime_spin_start(void (*while_locked)(void));
