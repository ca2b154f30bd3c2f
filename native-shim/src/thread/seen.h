/* Remembers what has been recorded, by a hash. Threads race on it freely: the worst outcome is a
 * repeated record. */
#pragma once
#include "base/base.h"

enum { SEEN_SLOTS = 1 << 15, SEEN_PROBES = 4 };

extern uint64_t seen_keys[SEEN_SLOTS];

static inline uint64_t *seen_group(uint64_t key)
{
    return &seen_keys[key % SEEN_SLOTS & ~(uint64_t)(SEEN_PROBES - 1)];
}

static inline bool seen_before(uint64_t key)
{
    const uint64_t *group = seen_group(key);
    return LIKELY(group[0] == key) || group[1] == key || group[2] == key || group[3] == key;
}

/* True the first time a key is given; true again if the key has been crowded out since. */
bool seen_first_time(uint64_t key);
