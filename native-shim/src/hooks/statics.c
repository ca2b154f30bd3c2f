/* The guards of C++ statics. */
#include "glibc/guards.h"
#include "glibc/real.h"
#include "thread/order.h"
#include <limits.h>

/* The states are libstdc++'s, so that it can take over a guard that began here. */
static int own_guard_acquire(uint32_t *guard)
{
    for (;;) {
        uint32_t state = 0;
        if (__atomic_compare_exchange_n(guard, &state, GUARD_PENDING, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
            return 1;
        if (state & GUARD_DONE)
            return 0;
        if (!process_has_threads)
            REAL(abort)(); /* Recursion, which ends the program in every C++ runtime. */
        if (__atomic_compare_exchange_n(guard, &state, state | GUARD_WAITING, false,
                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
            machine_syscall(SYS_futex, (long)guard, FUTEX_WAIT, state | GUARD_WAITING, 0, 0, 0);
    }
}

static void own_guard_leave(uint32_t *guard, uint32_t state)
{
    if (__atomic_exchange_n(guard, state, __ATOMIC_ACQ_REL) & GUARD_WAITING)
        machine_syscall(SYS_futex, (long)guard, FUTEX_WAKE, INT_MAX, 0, 0, 0);
}

static void own_guard_release(uint32_t *guard)
{
    own_guard_leave(guard, GUARD_DONE);
}

static void own_guard_abort(uint32_t *guard)
{
    own_guard_leave(guard, 0);
}

/* Exporting these makes them exist for a C program too, so there must always be a set. */
static const struct guard_functions *guards(void)
{
    static const struct guard_functions own = {own_guard_acquire, own_guard_release,
                                               own_guard_abort};
    const struct guard_functions *found = LOAD(real_guards);
    return found ? found : &own;
}

EXPORT int __cxa_guard_acquire(uint32_t *guard)
{
    thread_prepare();
    struct hold hold = hold_of(RESOURCE_GUARD, guard, CALLER);
    bool recorded = false;
    IF_FORCING(forcing_before(hold));
    if (guard_is_pending(guard)) {
        order_request_made(hold);
        recorded = order_record_contended(hold, 0);
    }
    struct hold outer = wait_begin(hold);
    int must_initialise = guards()->acquire(guard);
    wait_end(outer);
    order_record_unblocked(recorded);
    if (must_initialise)
        thread_push(hold);
    return must_initialise;
}

EXPORT void __cxa_guard_release(uint32_t *guard)
{
    thread_release(guard);
    guards()->release(guard);
}

EXPORT void __cxa_guard_abort(uint32_t *guard)
{
    thread_release(guard);
    guards()->abort(guard);
}
