#include "thread/generations.h"

enum { MAKER_SLOTS = 1 << 11 };

/* These tables are caches, on which threads race freely. */
uint8_t generations_renewed[LOCK_SLOTS];
static struct known_lock {
    uintptr_t address;
    uint64_t generation;
} locks[LOCK_SLOTS];
static struct maker {
    uintptr_t address, site;
} makers[MAKER_SLOTS];
static uint64_t last_generation;
uint32_t generations_changes;

/* Locks that lie together share a page here too, so that a short process touches few. */
static struct maker *maker_slot(uintptr_t address)
{
    return &makers[(mix(0, address >> 12) + (address >> 5)) % MAKER_SLOTS];
}

void generations_renew(const void *address, uintptr_t maker)
{
    if (!journal)
        return;
    uint64_t hash = mix(0, (uintptr_t)address);
    generations_renewed[hash % LOCK_SLOTS] |= 1 << (hash >> 61);
    if (maker)
        *maker_slot((uintptr_t)address) = (struct maker){(uintptr_t)address, maker};
    if (process_has_threads && locks[hash % LOCK_SLOTS].address == (uintptr_t)address)
        locks[hash % LOCK_SLOTS].address = 0;
}

uintptr_t generations_maker_of(uintptr_t address)
{
    struct maker maker = *maker_slot(address);
    return maker.address == address ? maker.site : 0;
}

/* A lock that loses its slot gets a new number, which can hide a cycle but not invent one. */
uint64_t generations_number(uintptr_t address, uint64_t hash)
{
    struct known_lock *lock = &locks[hash % LOCK_SLOTS];
    if (LOAD(lock->address) != address) {
        if (lock->address)
            generations_note_change();
        lock->generation = __atomic_add_fetch(&last_generation, 1, __ATOMIC_RELAXED);
        STORE(lock->address, address);
    }
    return lock->generation;
}
