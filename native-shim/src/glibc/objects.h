/* The objects of the base namespace, as last seen in the loader's list. */
#pragma once
#include "arch/thunks.h"
#include "base/base.h"
#include <link.h>

struct object {
    struct link_map *map; /* NULL in a free slot */
    uintptr_t base, start, end;
    uintptr_t relro_start, relro_end; /* whole pages */
    uintptr_t fini;                   /* its DT_FINI function, or 0 */
    const Elf64_Dyn *dynamic;
    uint32_t last_seen;
};

enum { OBJECT_SLOTS = CONSTRUCTOR_THUNKS };

/* Changed only under the loader lock. A slot keeps its place, and can be read without it. */
extern struct object objects[OBJECT_SLOTS];
extern uint32_t object_slots_used;

static inline bool object_is_read_only_at(const struct object *object, const uintptr_t *slot)
{
    return (uintptr_t)slot >= object->relro_start && (uintptr_t)slot < object->relro_end;
}

const struct object *objects_at(uintptr_t address);
/* An address inside the object of a dlopen handle, or 0. */
uintptr_t objects_address_of(const void *handle);
