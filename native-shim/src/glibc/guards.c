#include "glibc/guards.h"
#include "glibc/dynamic.h"
#include "glibc/real.h"

const struct guard_functions *real_guards;

void guards_look_in(const struct link_map *map, bool stays_loaded)
{
    static struct guard_functions found;
    /* libstdc++ has unique symbols, so glibc never unloads it. */
    if (real_guards || map == real_shim_map() ||
        !(stays_loaded || text_after(text_file_name(map->l_name), "libstdc++.so")))
        return;
    found.acquire = (int (*)(uint32_t *))dynamic_address(map, "__cxa_guard_acquire");
    found.release = (void (*)(uint32_t *))dynamic_address(map, "__cxa_guard_release");
    found.abort = (void (*)(uint32_t *))dynamic_address(map, "__cxa_guard_abort");
    if (found.acquire && found.release && found.abort)
        STORE(real_guards, &found);
}
