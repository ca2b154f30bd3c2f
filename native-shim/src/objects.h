/* The objects of the base namespace, as last seen in the loader's list. */
#pragma once
#include "base.h"
#include <link.h>

struct object {
    struct link_map *map; /* NULL in a free slot */
    uintptr_t base, start, end;
    uintptr_t relro_start, relro_end;
    uintptr_t fini; /* its DT_FINI function, or 0 */
    const Elf64_Dyn *dynamic;
    uint32_t last_seen;
};

/* Records what was loaded and unloaded. Does nothing while another thread is in the loader. */
void objects_scan(void);
/* Sets `address` inside the object with that name, or to 0. False if the list was busy. */
bool objects_find_name(uint64_t name_hash, uintptr_t *address);
const struct object *objects_at(uintptr_t address);
/* An address inside the object of a dlopen handle, or 0. */
uintptr_t objects_address_of(const void *handle);
