/* Every object's _init calls __gmon_start__ if that exists, just before its init array is read.
 * The shim then points the loader's private index at a one-entry array of its own. The object's
 * dynamic section stays as it is. */
#include "loader/constructors.h"
#include "arch/thunks.h"
#include "glibc/dynamic.h"
#include "glibc/glibc_private.h"
#include "glibc/real.h"
#include "thread/record.h"

typedef void constructor(int, char **, char **);

extern const char constructor_thunks[] __attribute__((visibility("hidden")));

static struct detour {
    struct link_map *map;
    uintptr_t start;
    uintptr_t only_entry;
    Elf64_Dyn array, size;
} detours[CONSTRUCTOR_THUNKS];

static bool has_run_before_any_hook(const struct link_map *map)
{
    const char *file = text_file_name(map->l_name);
    return text_after(file, "libc.so") || text_after(file, "ld-linux");
}

bool constructors_watch(uint32_t slot, struct link_map *map, uintptr_t start)
{
    const Elf64_Dyn **index = glibc_dynamic_index(map);
    const Elf64_Dyn *array = dynamic_entry(map, DT_INIT_ARRAY);
    const Elf64_Dyn *size = dynamic_entry(map, DT_INIT_ARRAYSZ);
    /* A shim that was loaded late, or is second in a process, finds constructors past or taken. */
    if (!index || !array || !size || index[DT_INIT_ARRAY] != array ||
        index[DT_INIT_ARRAYSZ] != size || has_run_before_any_hook(map))
        return false;
    struct detour *detour = &detours[slot];
    detour->map = map;
    detour->start = start;
    detour->only_entry = (uintptr_t)constructor_thunks + (uintptr_t)slot * THUNK_BYTES;
    detour->array = (Elf64_Dyn){DT_INIT_ARRAY, {(uintptr_t)&detour->only_entry - map->l_addr}};
    detour->size = (Elf64_Dyn){DT_INIT_ARRAYSZ, {sizeof detour->only_entry}};
    index[DT_INIT_ARRAYSZ] = &detour->size;
    index[DT_INIT_ARRAY] = &detour->array;
    return true;
}

void run_constructors(int argc, char **argv, char **environment, uint32_t slot)
{
    struct link_map *map = detours[slot].map;
    const Elf64_Dyn *array = dynamic_entry(map, DT_INIT_ARRAY);
    const Elf64_Dyn *size = dynamic_entry(map, DT_INIT_ARRAYSZ);
    const Elf64_Dyn **index = glibc_dynamic_index(map);
    index[DT_INIT_ARRAY] = array;
    index[DT_INIT_ARRAYSZ] = size;

    constructor *const *entries = (constructor *const *)(map->l_addr + array->d_un.d_ptr);
    size_t count = size->d_un.d_val / sizeof(uintptr_t);
    activity_begin(ACTIVITY_CONSTRUCTOR, STACK_POINTER, 0, detours[slot].start, count, NULL);
    uintptr_t outer = self.constructor;
    for (size_t i = 0; i < count; i++) {
        self.constructor = (uintptr_t)entries[i];
        entries[i](argc, argv, environment);
    }
    self.constructor = outer;
    real_notice_redirection();
    activity_end(ACTIVITY_CONSTRUCTOR, STACK_POINTER, OUTCOME_SUCCEEDED, 0);
}
