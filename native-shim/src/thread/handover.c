#include "thread/handover.h"
#include "thread/record.h"

enum { SLOTS = 1 << 12, PROBES = 4, EXPIRY_LIMIT = 1 << 14 };

/* A lock that loses its slot, or outlives the limit, stays handed over. That can hide a deadlock at
 * its address, but not invent one. */
static uintptr_t handed_over[SLOTS];
static uint32_t expiries;
static bool any;

static uintptr_t *group_of(uintptr_t lock)
{
    return &handed_over[mix(0, lock) % SLOTS & ~(uint64_t)(PROBES - 1)];
}

void handover_note(uintptr_t lock)
{
    uintptr_t *group = group_of(lock);
    uintptr_t *room = &group[(mix(0, lock) >> 32) % PROBES];
    for (int i = 0; i < PROBES; i++) {
        if (LOAD(group[i]) == lock)
            return;
        room = group[i] ? room : &group[i];
    }
    STORE(any, true);
    RECORD(KIND_HANDED_OVER, VALUES(lock));
    STORE(*room, lock);
}

/* Two threads may have noted it at once, and a slot that is left would swallow the next hand-over.
 */
void handover_expire(uintptr_t lock)
{
    if (!LOAD(any) || LOAD(expiries) >= EXPIRY_LIMIT)
        return;
    uintptr_t *group = group_of(lock);
    bool was_noted = false;
    for (int i = 0; i < PROBES; i++) {
        if (LOAD(group[i]) == lock) {
            STORE(group[i], 0);
            was_noted = true;
        }
    }
    if (was_noted) {
        __atomic_add_fetch(&expiries, 1, __ATOMIC_RELAXED);
        RECORD(KIND_LOCK_RENEWED, VALUES(lock));
    }
}

void handover_expire_between(uintptr_t start, uintptr_t end)
{
    for (int i = 0; LOAD(any) && i < SLOTS; i++) {
        uintptr_t lock = LOAD(handed_over[i]);
        if (lock >= start && lock < end)
            handover_expire(lock);
    }
}
