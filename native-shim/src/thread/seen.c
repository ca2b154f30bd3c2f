#include "thread/seen.h"

uint64_t seen_keys[SEEN_SLOTS];

bool seen_first_time(uint64_t key)
{
    uint64_t *group = seen_group(key);
    int slot = 0;
    for (; slot < SEEN_PROBES && group[slot]; slot++)
        if (group[slot] == key)
            return false;
    group[slot < SEEN_PROBES ? (uint64_t)slot : (key >> 32) % SEEN_PROBES] = key;
    return true;
}
