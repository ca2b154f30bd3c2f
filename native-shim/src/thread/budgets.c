#include "thread/budgets.h"
#include "thread/record.h"

/* The analyzer keeps a limited number of requests, so once there are many, the room that is left
 * goes to code that has had little of it. */
enum { ORDERS_PER_CHAIN = 4096, MANY_ORDERS = 1 << 15, ORDERS_PER_CHAIN_AMONG_MANY = 256 };

uint16_t budgets_used[BUDGET_SLOTS];
bool budgets_any_is_spent;

bool budget_admits(uint64_t chain)
{
    static uint64_t in_process;
    uint16_t *budget = budget_of(chain);
    uint16_t used = LOAD(*budget);
    if (used < (in_process < MANY_ORDERS ? ORDERS_PER_CHAIN : ORDERS_PER_CHAIN_AMONG_MANY)) {
        *budget = used + 1;
        in_process++;
        return true;
    }
    *budget = BUDGET_SPENT;
    if (!__atomic_exchange_n(&budgets_any_is_spent, true, __ATOMIC_RELAXED))
        RECORD(KIND_GAP, VALUES(LOSS_PREDICTION),
               TEXTS("some code nested too many different locks; its later ones were left out"));
    return false;
}
