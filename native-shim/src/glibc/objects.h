/* The objects of the base namespace, as last seen in the loader's list. */
#pragma once
#include "arch/x86_64/thunks.h"
#include "base/base.h"
#include <link.h>

struct object {
    struct link_map *map; /* NULL in a free slot */
    uintptr_t base, start, end;
    uintptr_t relro_start, relro_end;
    uintptr_t fini; /* its DT_FINI function, or 0 */
    const Elf64_Dyn *dynamic;
    uint32_t last_seen;
};

enum { OBJECT_SLOTS = CONSTRUCTOR_THUNKS };

/* Changed only under the loader lock. A slot keeps its place, and can be read without it. */
extern struct object objects[OBJECT_SLOTS];
extern uint32_t object_slots_used;

const struct object *objects_at(uintptr_t address);
/* An address inside the object of a dlopen handle, or 0. */
uintptr_t objects_address_of(const void *handle);
