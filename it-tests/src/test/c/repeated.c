/* An order that a thread repeats is not recorded again, until something makes it a new one. */
#include "scenario.h"

static pthread_mutex_t north, south, east;
static sem_t permit;
static atomic_int stage;

/* One place takes every inner lock, so that only what else differs can tell two orders apart. */
static __attribute__((noinline)) void take_and_release(pthread_mutex_t *inner)
{
    pthread_mutex_lock(inner);
    pthread_mutex_unlock(inner);
}

static __attribute__((noinline)) void nest_five_times(pthread_mutex_t *outer,
                                                      pthread_mutex_t *inner)
{
    for (int i = 0; i < 5; i++) {
        pthread_mutex_lock(outer);
        take_and_release(inner);
        pthread_mutex_unlock(outer);
    }
}

static void *reverse_at_last(void *unused)
{
    meet(&stage, 2);
    nest_five_times(&south, &north);
    return unused;
}

static void beside_the_reverse(void (*orders)(void))
{
    pthread_t other = spawn(reverse_at_last, NULL);
    orders();
    stage++;
    pthread_join(other, NULL);
}

static void under_east_then_north(void)
{
    nest_five_times(&east, &south);
    nest_five_times(&north, &south);
}

void repeated_under_another_lock(void)
{
    beside_the_reverse(under_east_then_north);
}

static void under_east_then_tried_north(void)
{
    nest_five_times(&east, &south);
    if (pthread_mutex_trylock(&north) != 0)
        abort();
    take_and_release(&south);
    pthread_mutex_unlock(&north);
}

void repeated_under_a_tried_lock(void)
{
    beside_the_reverse(under_east_then_tried_north);
}

static void under_east_then_both(void)
{
    nest_five_times(&east, &south);
    pthread_mutex_lock(&east);
    pthread_mutex_lock(&north);
    pthread_mutex_unlock(&east);
    take_and_release(&south);
    pthread_mutex_unlock(&north);
}

void repeated_after_a_release_out_of_turn(void)
{
    beside_the_reverse(under_east_then_both);
}

static void *renew_then_reverse(void *unused)
{
    meet(&stage, 2);
    pthread_mutex_destroy(&south);
    pthread_mutex_init(&south, NULL);
    nest_five_times(&south, &north);
    stage++;
    return unused;
}

static void around_a_renewal(int repeats)
{
    pthread_t other = spawn(renew_then_reverse, NULL);
    nest_five_times(&north, &south);
    meet(&stage, 3);
    if (repeats)
        nest_five_times(&north, &south);
    pthread_join(other, NULL);
}

void repeated_after_another_thread_renews_a_lock(void)
{
    around_a_renewal(1);
}

void not_repeated_after_another_thread_renews_a_lock(void)
{
    around_a_renewal(0);
}

static void *reverse_after_permit(void *unused)
{
    meet(&stage, 2);
    sem_wait(&permit);
    nest_five_times(&south, &north);
    return unused;
}

void repeated_after_a_signal(void)
{
    pthread_t other = spawn(reverse_after_permit, NULL);
    nest_five_times(&north, &south);
    sem_post(&permit);
    nest_five_times(&north, &south);
    stage++;
    pthread_join(other, NULL);
}

static void *idle(void *unused)
{
    return unused;
}

void repeated_after_a_thread_starts(void)
{
    pthread_join(spawn(idle, NULL), NULL);
    nest_five_times(&north, &south);
    pthread_t other = spawn(reverse_at_last, NULL);
    nest_five_times(&north, &south);
    stage++;
    pthread_join(other, NULL);
}

/* This far apart, two locks share a place in a thread's list of those that it has asked for. */
static struct {
    _Alignas(512) pthread_mutex_t mutex;
} rivals[2];

static __attribute__((noinline)) void take_first_rival(int nests)
{
    pthread_mutex_lock(&rivals[0].mutex);
    if (nests)
        take_and_release(&rivals[1].mutex);
    pthread_mutex_unlock(&rivals[0].mutex);
}

static void *nest_rivals_then_take_one(void *unused)
{
    for (int left = 5; left >= 0; left--)
        take_first_rival(left);
    stage++;
    return unused;
}

void joined_under_a_lock_that_was_repeated(void)
{
    pthread_t other = spawn(nest_rivals_then_take_one, NULL);
    meet(&stage, 2);
    pthread_mutex_lock(&rivals[0].mutex);
    pthread_join(other, NULL);
    pthread_mutex_unlock(&rivals[0].mutex);
}

static void *nest_then_announce(void *unused)
{
    static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
    meet(&stage, 2);
    nest_five_times(&north, &south);
    pthread_mutex_lock(&rivals[0].mutex);
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&rivals[0].mutex);
    stage++;
    return unused;
}

static __attribute__((noinline)) void look_under_first_rival(void)
{
    pthread_mutex_lock(&rivals[0].mutex);
    if (pthread_mutex_trylock(&east) == 0)
        pthread_mutex_unlock(&east);
    pthread_mutex_unlock(&rivals[0].mutex);
}

void a_signal_found_under_a_lock_that_was_repeated(void)
{
    pthread_t other = spawn(nest_then_announce, NULL);
    look_under_first_rival();
    meet(&stage, 3);
    look_under_first_rival();
    nest_five_times(&south, &north);
    pthread_join(other, NULL);
}
