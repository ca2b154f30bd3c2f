/* Locks and joins in their timed, clock and C11 forms. */
#include "scenario.h"
#include <threads.h>

/* How a lock is taken and released. */
struct form {
    void (*take)(void *), (*release)(void *);
    void *lock;
};

static pthread_mutex_t by_clock, plain;
static pthread_rwlock_t timed_read, timed_write, clock_read, clock_write;
static mtx_t c11_lock, c11_timed, c11_tried;
static atomic_int turn;

static const struct timespec *soon(void)
{
    static __thread struct timespec limit;
    limit.tv_sec = time(NULL) + 60;
    return &limit;
}

#define STEP(name, call)         \
    static void name(void *lock) \
    {                            \
        if ((call) != 0)         \
            abort();             \
    }

STEP(lock_mutex, pthread_mutex_lock(lock))
STEP(lock_by_clock, pthread_mutex_clocklock(lock, CLOCK_REALTIME, soon()))
STEP(unlock_mutex, pthread_mutex_unlock(lock))
STEP(lock_for_writing, pthread_rwlock_wrlock(lock))
STEP(read_timed, pthread_rwlock_timedrdlock(lock, soon()))
STEP(write_timed, pthread_rwlock_timedwrlock(lock, soon()))
STEP(read_by_clock, pthread_rwlock_clockrdlock(lock, CLOCK_REALTIME, soon()))
STEP(write_by_clock, pthread_rwlock_clockwrlock(lock, CLOCK_REALTIME, soon()))
STEP(unlock_rwlock, pthread_rwlock_unlock(lock))
STEP(lock_c11, mtx_lock(lock))
STEP(lock_c11_timed, mtx_timedlock(lock, soon()))
STEP(try_c11, mtx_trylock(lock))
STEP(unlock_c11, mtx_unlock(lock))

static const struct form gate = {lock_mutex, unlock_mutex, &plain};
static const struct pair {
    struct form giving_up;
    void (*take_for_ever)(void *);
} pairs[] = {
    {{lock_by_clock, unlock_mutex, &by_clock}, lock_mutex},
    {{read_timed, unlock_rwlock, &timed_read}, lock_for_writing},
    {{write_timed, unlock_rwlock, &timed_write}, lock_for_writing},
    {{read_by_clock, unlock_rwlock, &clock_read}, lock_for_writing},
    {{write_by_clock, unlock_rwlock, &clock_write}, lock_for_writing},
    {{lock_c11_timed, unlock_c11, &c11_timed}, lock_c11},
    {{try_c11, unlock_c11, &c11_tried}, lock_c11},
};

static void nest_forms(struct form outer, struct form inner)
{
    outer.take(outer.lock);
    inner.take(inner.lock);
    inner.release(inner.lock);
    outer.release(outer.lock);
}

static void *each_then_gate(void *unused)
{
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        nest_forms(pairs[i].giving_up, gate);
    turn++;
    return unused;
}

static void gate_then_each(int may_give_up)
{
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        struct form inner = pairs[i].giving_up;
        inner.take = may_give_up ? inner.take : pairs[i].take_for_ever;
        nest_forms(gate, inner);
    }
}

static void after_an_unordered_thread(int may_give_up)
{
    pthread_detach(spawn(each_then_gate, NULL));
    while (!turn)
        nap(1);
    gate_then_each(may_give_up);
}

void each_form_holds_its_lock(void)
{
    after_an_unordered_thread(0);
}

void forms_that_give_up_close_no_cycle(void)
{
    after_an_unordered_thread(1);
}

static int each_then_gate_in_c11(void *unused)
{
    each_then_gate(unused);
    return -7;
}

void each_form_of_join_orders_threads(void)
{
    pthread_timedjoin_np(spawn(each_then_gate, NULL), NULL, soon());
    pthread_clockjoin_np(spawn(each_then_gate, NULL), NULL, CLOCK_REALTIME, soon());
    for (pthread_t thread = spawn(each_then_gate, NULL); pthread_tryjoin_np(thread, NULL) != 0;)
        nap(1);
    gate_then_each(0);

    thrd_t thread;
    int result = 0;
    if (thrd_create(&thread, each_then_gate_in_c11, NULL) || thrd_join(thread, &result) ||
        result != -7)
        abort();
    gate_then_each(0);
}

static void *try_for_the_gate(void *unused)
{
    lock_by_clock(&plain);
    return unused;
}

void timed_join_against_timed_lock(void)
{
    lock_mutex(&plain);
    pthread_timedjoin_np(spawn(try_for_the_gate, NULL), NULL, soon());
}

static once_flag c11_flag = ONCE_FLAG_INIT;

static void prepare_under_lock(void)
{
    meet(&turn, 2);
    lock_c11(&c11_lock);
}

static int prepare_once(void *unused)
{
    call_once(&c11_flag, prepare_under_lock);
    return unused != NULL;
}

void c11_flag_against_c11_mutex(void)
{
    thrd_t thread;
    spawn(tick_for_ever, NULL);
    lock_c11(&c11_lock);
    if (thrd_create(&thread, prepare_once, NULL))
        abort();
    meet(&turn, 2);
    prepare_once(NULL);
}
