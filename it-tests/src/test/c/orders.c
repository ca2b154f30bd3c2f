/* Scenarios that finish at once, some of them by luck. */
#include "scenario.h"
#include <iconv.h>

extern void (*plugin_on_load)(void), (*plugin_on_unload)(void);

static pthread_mutex_t first_lock, second_lock, third_lock;
static pthread_rwlock_t shelves[2] = {PTHREAD_RWLOCK_INITIALIZER, PTHREAD_RWLOCK_INITIALIZER};
static pthread_once_t prepared = PTHREAD_ONCE_INIT;
static pthread_t helper;
static atomic_int turn;
static sem_t ready;

static void *take_turn(void *task)
{
    ((void (*)(void))task)();
    turn++;
    return NULL;
}

/* Runs each task on a thread of its own, one after another, with no order that can be seen. */
static void one_after_another(void (*one)(void), void (*two)(void), void (*three)(void))
{
    void (*tasks[])(void) = {one, two, three};
    for (int i = 0; i < 3 && tasks[i]; i++) {
        pthread_detach(spawn(take_turn, (void *)tasks[i]));
        while (turn <= i)
            nap(1);
    }
}

#define NESTING(name, outer, inner)  \
    static void name(void)           \
    {                                \
        pthread_mutex_lock(outer);   \
        pthread_mutex_lock(inner);   \
        pthread_mutex_unlock(inner); \
        pthread_mutex_unlock(outer); \
    }

NESTING(first_then_second, &first_lock, &second_lock)
NESTING(second_then_first, &second_lock, &first_lock)
NESTING(second_then_third, &second_lock, &third_lock)
NESTING(third_then_first, &third_lock, &first_lock)

void opposite_orders(void)
{
    one_after_another(first_then_second, second_then_first, NULL);
}

void three_orders_in_a_ring(void)
{
    one_after_another(first_then_second, second_then_third, third_then_first);
}

void opposite_orders_on_one_thread(void)
{
    pthread_detach(spawn(tick_for_ever, NULL));
    first_then_second();
    second_then_first();
}

void opposite_orders_with_a_join_between(void)
{
    pthread_join(spawn(take_turn, (void *)first_then_second), NULL);
    pthread_join(spawn(take_turn, (void *)second_then_first), NULL);
}

static void renew_then_reverse(void)
{
    pthread_mutex_destroy(&first_lock);
    pthread_mutex_init(&first_lock, NULL);
    second_then_first();
}

void opposite_orders_of_renewed_locks(void)
{
    one_after_another(first_then_second, renew_then_reverse, NULL);
}

static void read_forwards(void)
{
    pthread_rwlock_rdlock(&shelves[0]);
    pthread_rwlock_rdlock(&shelves[1]);
    pthread_rwlock_unlock(&shelves[1]);
    pthread_rwlock_unlock(&shelves[0]);
}

static void take_backwards(int (*take)(pthread_rwlock_t *))
{
    take(&shelves[1]);
    take(&shelves[0]);
    pthread_rwlock_unlock(&shelves[0]);
    pthread_rwlock_unlock(&shelves[1]);
}

static void read_backwards(void)
{
    take_backwards(pthread_rwlock_rdlock);
}

static void write_backwards(void)
{
    take_backwards(pthread_rwlock_wrlock);
}

void readers_in_opposite_orders(void)
{
    one_after_another(read_forwards, read_backwards, NULL);
}

void reader_and_writer_in_opposite_orders(void)
{
    one_after_another(read_forwards, write_backwards, NULL);
}

static void use_first(void)
{
    pthread_mutex_lock(&first_lock);
    pthread_mutex_unlock(&first_lock);
}

static void prepare(void)
{
    pthread_once(&prepared, use_first);
}

static void prepare_under_first(void)
{
    pthread_mutex_lock(&first_lock);
    prepare();
    pthread_mutex_unlock(&first_lock);
}

static void prepare_then_again_under_first(void)
{
    prepare();
    prepare_under_first();
}

void once_against_mutex(void)
{
    one_after_another(prepare, prepare_under_first, NULL);
}

void once_passed_before_the_mutex(void)
{
    one_after_another(prepare, prepare_then_again_under_first, NULL);
}

static void load_plugin_that_locks(void)
{
    plugin_on_load = use_first;
    dlopen("libplugin.so", RTLD_NOW);
}

static void look_up_under_first(void)
{
    pthread_mutex_lock(&first_lock);
    if (dlsym(RTLD_DEFAULT, "puts"))
        pthread_mutex_unlock(&first_lock);
}

void constructor_against_dlsym(void)
{
    one_after_another(load_plugin_that_locks, look_up_under_first, NULL);
}

static void join_helper_under_first(void)
{
    pthread_mutex_lock(&first_lock);
    pthread_join(helper, NULL);
    pthread_mutex_unlock(&first_lock);
}

void join_under_a_lock_that_the_thread_used(void)
{
    helper = spawn(take_turn, (void *)use_first);
    while (!turn)
        nap(1);
    join_helper_under_first();
}

static void use_first_then_say_so(void)
{
    use_first();
    sem_post(&ready);
}

void join_after_the_thread_said_it_was_past_the_lock(void)
{
    helper = spawn(take_turn, (void *)use_first_then_say_so);
    sem_wait(&ready);
    join_helper_under_first();
}

static void look_up_then_say_so(void)
{
    if (dlsym(RTLD_DEFAULT, "puts"))
        sem_post(&ready);
}

static void wait_until_ready(void)
{
    sem_wait(&ready);
}

static void load_plugin_that_waits(void)
{
    plugin_on_load = wait_until_ready;
    dlopen("libplugin.so", RTLD_NOW);
}

void constructor_waits_for_a_user_of_dlsym(void)
{
    one_after_another(look_up_then_say_so, load_plugin_that_waits, NULL);
}

void constructor_waits_for_the_thread_that_made_it(void)
{
    helper = spawn(take_turn, (void *)load_plugin_that_waits);
    sem_post(&ready);
    pthread_join(helper, NULL);
}

static void convert_under_first(void)
{
    pthread_mutex_lock(&first_lock);
    iconv_close(iconv_open("UTF-16", "KOI8-R"));
    pthread_mutex_unlock(&first_lock);
}

void constructor_against_a_load_inside_glibc(void)
{
    one_after_another(load_plugin_that_locks, convert_under_first, NULL);
}

/* Every use of the lock is from one place, as in a loop. */
static void use_first_before_and_after_saying_so(void)
{
    use_first();
    sem_post(&ready);
    use_first();
}

void join_under_a_lock_that_the_thread_used_again(void)
{
    helper = spawn(take_turn, (void *)use_first_before_and_after_saying_so);
    while (!turn)
        nap(1);
    join_helper_under_first();
}

static void unlock_first(void)
{
    pthread_mutex_unlock(&first_lock);
}

static void hand_first_over(void)
{
    pthread_mutex_lock(&first_lock);
    pthread_join(spawn(take_turn, (void *)unlock_first), NULL);
    turn = 0;
}

void opposite_orders_where_a_lock_was_once_handed_over(void)
{
    hand_first_over();
    pthread_mutex_init(&first_lock, NULL);
    opposite_orders();
}

void opposite_orders_of_a_lock_that_is_handed_over_again(void)
{
    hand_first_over();
    pthread_mutex_init(&first_lock, NULL);
    hand_first_over();
    opposite_orders();
}
