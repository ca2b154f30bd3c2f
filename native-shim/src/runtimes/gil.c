#include "runtimes/gil.h"
#include "glibc/dynamic.h"
#include "glibc/glibc_private.h"
#include "thread/order.h"
#include <pthread.h>

uintptr_t gil_runtime_start, gil_runtime_size;

/* The end of struct _gil_runtime_state, unchanged since Python 3.7. */
struct gil {
    pthread_cond_t dropped;
    pthread_mutex_t mutex;
    pthread_cond_t switched;
    pthread_mutex_t switch_mutex;
};

void gil_look_in(const struct link_map *map)
{
    const Elf64_Sym *runtime = gil_runtime_size ? NULL : dynamic_symbol(map, "_PyRuntime");
    if (runtime) {
        gil_runtime_start = map->l_addr + runtime->st_value;
        STORE(gil_runtime_size, runtime->st_size);
    }
}

static const struct gil *last_taken;
/* Counts the statics that have given up the GIL. */
static uint32_t gil_round;

/* Whoever takes the GIL next may come to that static, and wait for its guard with the GIL held. */
static void note_statics_under(uint32_t slot)
{
    for (uint32_t inner = slot + 1; inner <= self.top && process_has_threads; inner++) {
        struct hold hold = self.holds[inner];
        if (hold_resource(hold) == RESOURCE_GUARD && journal &&
            seen_first_time(mix(RESOURCE_GIL, hold.address))) {
            order_record_as_it_is(self.holds[slot]);
            self.gil_round = __atomic_add_fetch(&gil_round, 1, __ATOMIC_RELAXED);
            return;
        }
    }
}

void gil_before_lock(const void *mutex)
{
    if (last_taken && mutex == &last_taken->mutex && !thread_find((uintptr_t)last_taken))
        IF_FORCING(forcing_before(hold_of(RESOURCE_GIL, last_taken, 0)));
}

/* take_gil signals `switched` with both mutexes locked; drop_gil signals `dropped`. */
void gil_signalled(const void *condition, uintptr_t site)
{
    uint32_t held = thread_find((uintptr_t)condition);
    if (held) {
        note_statics_under(held);
        thread_remove(held);
        return;
    }
    const struct gil *gil =
        (const struct gil *)((const char *)condition - offsetof(struct gil, switched));
    if (gil_owns(gil) && mutex_owner(&gil->mutex) == self.tid &&
        mutex_owner(&gil->switch_mutex) == self.tid && !thread_find((uintptr_t)gil)) {
        struct hold hold = hold_of(RESOURCE_GIL, gil, site);
        last_taken = gil;
        thread_release(&gil->mutex); /* The fast path has noted it like any other. */
        order_request_made(hold);
        if (self.gil_round != gil_round && self.top == HOLDS_EMPTY) {
            self.gil_round = gil_round;
            order_record_as_it_is(hold);
        }
        thread_push(hold);
    }
}
