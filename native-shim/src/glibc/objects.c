#include "glibc/objects.h"

struct object objects[OBJECT_SLOTS];
uint32_t object_slots_used;

const struct object *objects_at(uintptr_t address)
{
    for (uint32_t slot = 0; slot < LOAD(object_slots_used); slot++)
        if (LOAD(objects[slot].map) && address >= objects[slot].start &&
            address < objects[slot].end)
            return &objects[slot];
    return NULL;
}

uintptr_t objects_address_of(const void *handle)
{
    for (uint32_t slot = 0; handle && slot < LOAD(object_slots_used); slot++)
        if (LOAD(objects[slot].map) == handle)
            return objects[slot].start;
    return 0;
}
