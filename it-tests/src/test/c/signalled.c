/* Opposite orders with a signal between them, or with a signal that orders nothing. */
#include "scenario.h"

static pthread_mutex_t north, south, state_lock;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static sem_t permit, relay;
static int is_ready;
static atomic_int stage;
static pthread_mutex_t *late_lock;

static void await_stage(int wanted)
{
    while (stage < wanted)
        nap(1);
}

static void *run_task(void *task)
{
    ((void (*)(void))task)();
    stage++;
    return NULL;
}

static void side_by_side(void (*one)(void), void (*other)(void))
{
    pthread_t first = spawn(run_task, (void *)one), second = spawn(run_task, (void *)other);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
}

static void nest_then_post(void)
{
    nest(&north, &south);
    sem_post(&permit);
}

static void post_then_nest(void)
{
    sem_post(&permit);
    nest(&north, &south);
}

static void take_then_reverse(void)
{
    await_stage(1);
    sem_wait(&permit);
    nest(&south, &north);
}

void a_semaphore_between_the_orders(void)
{
    side_by_side(nest_then_post, take_then_reverse);
}

void a_semaphore_before_both_orders(void)
{
    side_by_side(post_then_nest, take_then_reverse);
}

static void *pass_on(void *unused)
{
    sem_wait(&permit);
    sem_post(&relay);
    return unused;
}

static void take_relay_then_reverse(void)
{
    sem_wait(&relay);
    nest(&south, &north);
}

void a_third_thread_passes_the_signal_on(void)
{
    pthread_detach(spawn(pass_on, NULL));
    side_by_side(nest_then_post, take_relay_then_reverse);
}

static void use_permit(void)
{
    sem_wait(&permit);
    sem_post(&permit);
}

static void nest_then_use_permit(void)
{
    nest(&north, &south);
    use_permit();
}

static void use_permit_then_reverse(void)
{
    await_stage(1);
    use_permit();
    nest(&south, &north);
}

void a_semaphore_that_serves_as_a_lock(void)
{
    sem_init(&permit, 0, 1);
    side_by_side(nest_then_use_permit, use_permit_then_reverse);
}

static void announce(void)
{
    pthread_mutex_lock(&state_lock);
    is_ready = 1;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&state_lock);
}

static void nest_then_announce(void)
{
    nap(100);
    nest(&north, &south);
    announce();
}

static void announce_then_nest(void)
{
    announce();
    nest(&north, &south);
}

static void await_then_reverse(void)
{
    pthread_mutex_lock(&state_lock);
    while (!is_ready)
        pthread_cond_wait(&changed, &state_lock);
    pthread_mutex_unlock(&state_lock);
    nest(&south, &north);
}

static void come_late_then_reverse(void)
{
    await_stage(1);
    await_then_reverse();
}

void a_condition_between_the_orders(void)
{
    side_by_side(nest_then_announce, await_then_reverse);
}

void a_condition_that_is_true_before_its_waiter_comes(void)
{
    side_by_side(nest_then_announce, come_late_then_reverse);
}

void a_condition_before_both_orders(void)
{
    side_by_side(announce_then_nest, come_late_then_reverse);
}

static void make_late_lock(void)
{
    late_lock = malloc(sizeof(pthread_mutex_t));
    if (!late_lock || pthread_mutex_init(late_lock, NULL) != 0)
        abort();
}

static void make_and_take_under_north(void)
{
    pthread_mutex_lock(&north);
    make_late_lock();
    pthread_mutex_lock(late_lock);
    pthread_mutex_unlock(late_lock);
    pthread_mutex_unlock(&north);
}

static void publish_then_take_under_north(void)
{
    pthread_mutex_lock(&state_lock);
    make_late_lock();
    pthread_mutex_unlock(&state_lock);
    nest(&north, late_lock);
}

static void take_north_under_late_lock(void)
{
    await_stage(1);
    nest(late_lock, &north);
}

void a_lock_that_was_made_under_the_other(void)
{
    side_by_side(make_and_take_under_north, take_north_under_late_lock);
}

void a_lock_that_was_published_before_it_was_taken(void)
{
    side_by_side(publish_then_take_under_north, take_north_under_late_lock);
}
