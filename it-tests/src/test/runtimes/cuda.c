/* Stands in for libcuda.so.1 where there is no GPU, with the stacks that driver 580 shows: a thread
 * of its own runs host functions, and a wait spins, or sleeps on a condition variable. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t emptied = PTHREAD_COND_INITIALIZER;
static atomic_int queued;

static void *run_host_function(void *function)
{
    ((void (*)(void))function)();
    pthread_mutex_lock(&lock);
    queued--;
    pthread_cond_broadcast(&emptied);
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void *handle_events(void *unused)
{
    for (;;)
        usleep(100000);
    return unused;
}

int cuLaunchHostFunc(void (*function)(void))
{
    pthread_t thread;
    queued++;
    return pthread_create(&thread, NULL, handle_events, NULL) ||
           pthread_create(&thread, NULL, run_host_function, (void *)function);
}

int cuStreamSynchronize(void)
{
    if (getenv("BLOCKING_SYNC")) {
        pthread_mutex_lock(&lock);
        while (queued)
            pthread_cond_wait(&emptied, &lock);
        pthread_mutex_unlock(&lock);
    }
    while (queued)
        ;
    return 0;
}
