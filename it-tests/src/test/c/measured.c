/* Scenarios for the benchmark. */
#include "scenario.h"

void lock_twice(void), wait_for_nobody(void), spin_for_nobody(void);

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Prints the nanoseconds that a lock and an unlock take, at best. */
void lock_pairs_without_threads(void)
{
    enum { PAIRS = 2000000 };
    static pthread_mutex_t mutex;
    double best = 1;
    for (int round = 0; round < 10; round++) {
        double start = seconds(CLOCK_THREAD_CPUTIME_ID);
        for (int i = 0; i < PAIRS; i++) {
            pthread_mutex_lock(&mutex);
            pthread_mutex_unlock(&mutex);
        }
        double each = (seconds(CLOCK_THREAD_CPUTIME_ID) - start) / PAIRS;
        best = each < best ? each : best;
    }
    printf("%f\n", best * 1e9);
}

static void *wait_for_work(void *unused)
{
    static sem_t work;
    sem_wait(&work);
    return unused;
}

/* glibc leaves out the atomic instructions until there is a second thread. */
void lock_pairs(void)
{
    spawn(wait_for_work, NULL);
    lock_pairs_without_threads();
}

void idle_threads(void)
{
    for (int i = 0; i < 200; i++)
        spawn(wait_for_work, NULL);
    pause();
}

/* Lets the watcher settle into its slowest pace, prints the time, and hangs. */
static void late(void (*hang)(void))
{
    nap(5000);
    printf("%f\n", seconds(CLOCK_REALTIME));
    (void)fflush(stdout);
    hang();
}

void late_cycle(void)
{
    late(lock_twice);
}

void late_wait(void)
{
    late(wait_for_nobody);
}

void late_spin(void)
{
    late(spin_for_nobody);
}
