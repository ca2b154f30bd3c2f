/* Tells apart the locks that have one address in turn. */
#pragma once
#include "thread/thread.h"

enum { LOCK_SLOTS = 1 << 14 };

extern uint8_t generations_renewed[LOCK_SLOTS];
/* Counts the times that a lock which is part of an order has lost its number. */
extern uint32_t generations_changes;

static inline void generations_note_change(void)
{
    __atomic_add_fetch(&generations_changes, 1, __ATOMIC_RELAXED);
}

/* The lock at this address was initialised by the code at `maker`, or destroyed if that is 0. */
void generations_renew(const void *address, uintptr_t maker);
/* 0 if it is not known any more. */
uintptr_t generations_maker_of(uintptr_t address);
uint64_t generations_number(uintptr_t address, uint64_t hash);

/* Zero for a lock that never went through an init function, such as a std::mutex. */
static inline uint64_t generation_of(struct hold hold)
{
    uint64_t hash = mix(0, hold.address);
    return hold_resource(hold) <= RESOURCE_WRITE_LOCK &&
                   generations_renewed[hash % LOCK_SLOTS] >> (hash >> 61) & 1
               ? generations_number(hold.address, hash)
               : 0;
}
