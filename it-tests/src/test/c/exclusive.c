/* Loops whose atomic updates are, on Arm, pairs of an exclusive load and store. Steps break those.
 */
#include "scenario.h"

static int taken = 1;
static long turns;

#ifdef __aarch64__
#define WITH_EXCLUSIVES __attribute__((target("no-outline-atomics")))
#else
#define WITH_EXCLUSIVES
#endif

WITH_EXCLUSIVES void swap_for_nobody(void)
{
    while (__atomic_exchange_n(&taken, 1, __ATOMIC_ACQUIRE))
        ;
}

WITH_EXCLUSIVES void updates_that_steps_break_lose_no_count(void)
{
    long *count =
        mmap(NULL, sizeof *count, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (time_t end = time(NULL) + 2 * LONG_MILLISECONDS / 1000; time(NULL) < end; turns += 1 << 20)
        for (int i = 0; i < 1 << 20; i++)
            __atomic_fetch_add(count, 1, __ATOMIC_SEQ_CST);
    if (*count != turns)
        abort();
}
