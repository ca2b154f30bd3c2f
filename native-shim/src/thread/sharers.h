/* Keeps the published table of semaphores and condition variables that threads share. */
#pragma once
#include "journal/published.h"
#include "thread/record.h"

static inline struct sharer *sharer_slot(const void *object)
{
    return &initwatch_sharers[mix(0, (uintptr_t)object) % SHARER_SLOTS];
}

/* Of two users one is left behind by any fork, so a busy object costs no further write. */
static inline void sharers_note(const void *object)
{
    struct sharer *slot = sharer_slot(object);
    if (slot->object != (uintptr_t)object)
        *slot = (struct sharer){(uintptr_t)object, {self.tid, 0}};
    else if (!slot->tids[1] && slot->tids[0] != self.tid)
        slot->tids[1] = self.tid;
}
