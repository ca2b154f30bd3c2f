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

/* take_gil signals `switched` with both mutexes locked; drop_gil signals `dropped`. */
void gil_signalled(const void *condition, uintptr_t site)
{
    uint32_t held = thread_find((uintptr_t)condition);
    if (held) {
        thread_remove(held);
        return;
    }
    const struct gil *gil =
        (const struct gil *)((const char *)condition - offsetof(struct gil, switched));
    if (gil_owns(gil) && mutex_owner(&gil->mutex) == self.tid &&
        mutex_owner(&gil->switch_mutex) == self.tid && !thread_find((uintptr_t)gil)) {
        struct hold hold = hold_of(RESOURCE_GIL, gil, site);
        order_request(hold);
        thread_push(hold);
    }
}
