/* Once flags: pthread_once, which libstdc++'s call_once uses too, C11's and libc++'s. */
#include "glibc/glibc_private.h"
#include "glibc/libcxx.h"
#include "glibc/real.h"
#include "thread/order.h"
#include <threads.h>
#include <unwind.h>

typedef int once_function(pthread_once_t *once, void (*routine)(void), const void *argument);

/* pthread_once gives its routine no argument, so the routine waits here until it is called. */
static __thread const struct once_call {
    void (*routine)(void *);
    void *argument;
    struct hold hold;
    struct hold outer_wait;
} * current_once __attribute__((tls_model("initial-exec")));

/* An exception or a cancellation gives the flag up, for another thread to try. The unwinder calls
 * this for run_once_routine's frame, and it needs no call to the unwinder, which the shim lacks. */
__attribute__((used)) static _Unwind_Reason_Code release_when_unwound(int version,
                                                                      _Unwind_Action actions)
{
    (void)version;
    uint32_t slot = self.top;
    while (slot > HOLDS_EMPTY && hold_resource(self.holds[slot]) != RESOURCE_ONCE)
        slot--;
    if (actions & _UA_CLEANUP_PHASE && slot > HOLDS_EMPTY)
        thread_remove(slot);
    return _URC_CONTINUE_UNWIND;
}

static OUT_OF_LINE void run_once_routine(void)
{
    __asm__(".cfi_personality 0x1b, release_when_unwound"); /* as a 32-bit distance */
    const struct once_call *call = current_once;
    wait_end(call->outer_wait);
    thread_push(call->hold);
    call->routine(call->argument);
    thread_release((const void *)call->hold.address);
}

static uint64_t passing_of(const pthread_once_t *once)
{
    return mix(self.serial, (uintptr_t)once);
}

static OUT_OF_LINE int pass_once(once_function *pass, pthread_once_t *once, void (*routine)(void *),
                                 void *argument, uintptr_t site)
{
    thread_prepare();
    struct hold hold = hold_of(RESOURCE_ONCE, once, site);
    IF_FORCING(forcing_before(hold));
    /* A thread that has passed a flag before can never wait for it again. */
    if (process_has_threads && seen_first_time(passing_of(once)) &&
        (once_is_done(once) || once_is_running(once)))
        order_request_made(hold);
    if (once_is_done(once))
        return pass(once, (void (*)(void))routine, argument);
    /* A flag that was set back by hand, as after longjmp, is still listed. */
    if (!once_is_running(once) && thread_find(hold.address))
        thread_release(once);
    bool recorded = once_is_running(once) && order_record_contended(hold, 0);
    const struct once_call *outer = current_once;
    struct once_call call = {routine, argument, hold, wait_begin(hold)};
    current_once = &call;
    int result = pass(once, run_once_routine, argument);
    current_once = outer;
    wait_end(call.outer_wait);
    order_record_unblocked(recorded);
    return result;
}

static int pass_as_posix(pthread_once_t *once, void (*routine)(void), const void *unused)
{
    (void)unused;
    if (REAL_EXISTS(pthread_once))
        return real.pthread_once(once, routine);
    if (!once_is_done(once))
        routine();
    *once = 2;
    return 0;
}

EXPORT int pthread_once(pthread_once_t *once, void (*routine)(void))
{
    /* The CUDA runtime comes here in every call. */
    if (!IS_FORCING && once_is_done(once) && seen_before(passing_of(once)) && real.pthread_once)
        return real.pthread_once(once, routine);
    return pass_once(pass_as_posix, once, (void (*)(void *))routine, NULL, CALLER);
}

static int pass_as_c11(pthread_once_t *once, void (*routine)(void), const void *unused)
{
    (void)unused;
    REAL_NEWEST(call_once)((once_flag *)once, routine);
    return 0;
}

EXPORT_SINCE(call_once, "GLIBC_2.28");
EXPORT void versioned_call_once(once_flag *once, void (*routine)(void))
{
    pass_once(pass_as_c11, (pthread_once_t *)once, (void (*)(void *))routine, NULL, CALLER);
}

struct libcxx_call {
    uint32_t slot;
    void (*routine)(void *);
    void *argument;
};

static void run_libcxx_routine(void *argument)
{
    const struct libcxx_call *call = argument;
    libcxx_notice_binding(call->slot);
    call->routine(call->argument);
}

static int pass_as_libcxx(pthread_once_t *once, void (*routine)(void), const void *argument)
{
    const struct libcxx_call *call = argument;
    libcxx_call_once(call->slot, once, routine);
    libcxx_notice_binding(call->slot);
    return 0;
}

void run_libcxx_once(void *flag, void *argument, void (*routine)(void *), uint32_t slot)
{
    struct libcxx_call call = {slot, routine, argument};
    pass_once(pass_as_libcxx, flag, run_libcxx_routine, &call, CALLER);
}
