/* Scenarios for the benchmark. */
#include "scenario.h"

void lock_twice(void), wait_for_nobody(void), spin_for_nobody(void);

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Prints the nanoseconds that one turn takes, at best. */
static inline __attribute__((always_inline)) void time_turns(void (*turn)(void), int turns)
{
    double best = 1;
    for (int round = 0; round < 10; round++) {
        double start = seconds(CLOCK_THREAD_CPUTIME_ID);
        for (int i = 0; i < turns; i++)
            turn();
        double each = (seconds(CLOCK_THREAD_CPUTIME_ID) - start) / turns;
        best = each < best ? each : best;
    }
    printf("%f\n", best * 1e9);
}

static pthread_mutex_t mutexes[8];

static inline __attribute__((always_inline)) void nest_down_to(int depth)
{
    for (int i = 0; i < depth; i++)
        pthread_mutex_lock(&mutexes[i]);
    for (int i = depth - 1; i >= 0; i--)
        pthread_mutex_unlock(&mutexes[i]);
}

static void lock_one(void)
{
    nest_down_to(1);
}

static void lock_two(void)
{
    nest_down_to(2);
}

static void lock_eight(void)
{
    nest_down_to(8);
}

static void lock_to_read(void)
{
    static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
    pthread_rwlock_rdlock(&lock);
    pthread_rwlock_unlock(&lock);
}

void lock_pairs_without_threads(void)
{
    time_turns(lock_one, 2000000);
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

void two_nested(void)
{
    spawn(wait_for_work, NULL);
    time_turns(lock_two, 1000000);
}

void eight_nested(void)
{
    spawn(wait_for_work, NULL);
    time_turns(lock_eight, 200000);
}

void read_lock(void)
{
    spawn(wait_for_work, NULL);
    time_turns(lock_to_read, 2000000);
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
