/* Limits the orders that one chain of lock calls may record. Code with a lock in each of a million
 * objects must neither crowd out the rest, nor slow the program for ever. */
#pragma once
#include "thread/thread.h"

enum { BUDGET_SLOTS = 1 << 13, BUDGET_SPENT = UINT16_MAX };

/* Threads race on it freely: the worst outcome is one more record. */
extern uint16_t budgets_used[BUDGET_SLOTS];
extern bool budgets_any_is_spent;

/* A chain is known by the sites of its calls: the request's, and then those of the holds. */
static inline uint64_t chain_with(uint64_t chain, struct hold hold)
{
    return (chain << 9 | chain >> 55) + hold.tagged_site;
}

static inline uint16_t *budget_of(uint64_t chain)
{
    return &budgets_used[mix(0, chain) % BUDGET_SLOTS];
}

static inline bool budget_is_spent(uint64_t chain)
{
    return *budget_of(chain) == BUDGET_SPENT;
}

/* Takes the room for one more order. If there is none, the log is told. */
bool budget_admits(uint64_t chain);
