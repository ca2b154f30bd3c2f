/* pthread_once, which std::call_once uses too, and the guards of C++ statics. */
#include "glibc/glibc_private.h"
#include "glibc/guards.h"
#include "glibc/real.h"
#include "thread/order.h"
#include <limits.h>

/* pthread_once gives its routine no argument, so the routine waits here until it is called. */
static __thread const struct once_call {
    void (*routine)(void);
    struct hold hold;
    struct hold outer_wait;
} * current_once __attribute__((tls_model("initial-exec")));

static void run_once_routine(void)
{
    const struct once_call *call = current_once;
    wait_end(call->outer_wait);
    thread_push(call->hold);
    call->routine();
    thread_release((const void *)call->hold.address);
}

/* A thread that has passed a flag before can never wait for it again. */
static bool first_passing(const pthread_once_t *once)
{
    return process_has_threads && order_first_time(mix(self.serial, (uintptr_t)once));
}

EXPORT int pthread_once(pthread_once_t *once, void (*routine)(void))
{
    thread_prepare();
    struct hold hold = hold_of(RESOURCE_ONCE, once, CALLER);
    if (first_passing(once) && (once_is_done(once) || once_is_running(once)))
        order_request(hold);
    if (once_is_done(once))
        return REAL(pthread_once)(once, routine);
    if (!REAL_EXISTS(pthread_once)) {
        routine();
        *once = 2;
        return 0;
    }
    /* After an exception or a cancellation, the last try is still listed. */
    if (!once_is_running(once) && thread_find(hold.address))
        thread_release(once);
    bool recorded = once_is_running(once) && order_record_contended(hold, 0);
    const struct once_call *outer = current_once;
    struct once_call call = {routine, hold, wait_begin(hold)};
    current_once = &call;
    int result = real.pthread_once(once, run_once_routine);
    current_once = outer;
    wait_end(call.outer_wait);
    order_record_unblocked(recorded);
    return result;
}

/* The states are libstdc++'s, so that it can take over a guard that began here. */
enum { GUARD_DONE = 1, GUARD_PENDING = 0x100, GUARD_WAITING = 0x10000 };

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
    if (LOAD(*guard) & ~GUARD_DONE) {
        order_request(hold);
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
