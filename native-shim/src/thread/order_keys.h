/* Hashes a request with what the thread holds, to tell whether it has been recorded. Every nested
 * lock comes here, so it is all inline. */
#pragma once
#include "thread/budgets.h"
#include "thread/generations.h"
#include "thread/seen.h"

/* The holds' hashes do not depend on each other, so the processor works on them together. */
static inline uint64_t order_with(uint64_t order, struct hold hold)
{
    return (order << 7 | order >> 57) + mix(0, hold.address) +
           (generation_of(hold) << 8 | hold_resource(hold));
}

static inline uint64_t order_start(struct hold wanted)
{
    return order_with(mix(mix(0, self.serial), wanted.tagged_site), wanted);
}

static inline uint64_t order_in_this_turn(uint64_t order)
{
    return mix(mix(0, (uint64_t)self.turn << 32 | self.epoch), order);
}

static inline bool order_has_spent_its_budget(struct hold wanted)
{
    uint64_t chain = chain_with(0, wanted);
    for (uint32_t slot = FIRST_HOLD; slot <= self.top; slot++)
        chain = chain_with(chain, self.holds[slot]);
    return budget_is_spent(chain);
}

/* False if there is any doubt. Whether a guard or the loader lock counts changes as it is held. */
static inline bool order_needs_no_record(struct hold wanted)
{
    if (!LIKELY(self.top && !self.pending_count))
        return false;
    if (self.top == HOLDS_EMPTY || !process_has_threads)
        return true;
    if (budgets_any_is_spent && order_has_spent_its_budget(wanted))
        return true;
    uint64_t order = order_start(wanted);
    for (uint32_t slot = FIRST_HOLD; slot <= self.top; slot++) {
        struct hold hold = self.holds[slot];
        if (!LIKELY(hold_resource(hold) != RESOURCE_GUARD &&
                    hold_resource(hold) != RESOURCE_LOADER_LOCK))
            return false;
        order = order_with(order, hold);
    }
    return seen_before(order_in_this_turn(order));
}
