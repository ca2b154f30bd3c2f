/* Once flags: pthread_once, which libstdc++'s call_once uses too, C11's and libc++'s. */
#include "glibc/glibc_private.h"
#include "glibc/libcxx.h"
#include "glibc/real.h"
#include "thread/order.h"
#include <threads.h>

typedef int once_function(pthread_once_t *once, void (*routine)(void));

/* pthread_once gives its routine no argument, so the routine waits here until it is called. */
static __thread const struct once_call {
    void (*routine)(void *);
    void *argument;
    struct hold hold;
    struct hold outer_wait;
} * current_once __attribute__((tls_model("initial-exec")));

static void run_once_routine(void)
{
    const struct once_call *call = current_once;
    wait_end(call->outer_wait);
    thread_push(call->hold);
    call->routine(call->argument);
    thread_release((const void *)call->hold.address);
}

/* A thread that has passed a flag before can never wait for it again. */
static bool first_passing(const pthread_once_t *once)
{
    return process_has_threads && order_first_time(mix(self.serial, (uintptr_t)once));
}

static int pass_once(once_function *pass, pthread_once_t *once, void (*routine)(void *),
                     void *argument, uintptr_t site)
{
    thread_prepare();
    struct hold hold = hold_of(RESOURCE_ONCE, once, site);
    if (first_passing(once) && (once_is_done(once) || once_is_running(once)))
        order_request(hold);
    if (once_is_done(once))
        return pass(once, (void (*)(void))routine);
    /* After an exception or a cancellation, the last try is still listed. */
    if (!once_is_running(once) && thread_find(hold.address))
        thread_release(once);
    bool recorded = once_is_running(once) && order_record_contended(hold, 0);
    const struct once_call *outer = current_once;
    struct once_call call = {routine, argument, hold, wait_begin(hold)};
    current_once = &call;
    int result = pass(once, run_once_routine);
    current_once = outer;
    wait_end(call.outer_wait);
    order_record_unblocked(recorded);
    return result;
}

static int pass_without_threads(pthread_once_t *once, void (*routine)(void))
{
    if (!once_is_done(once))
        routine();
    *once = 2;
    return 0;
}

EXPORT int pthread_once(pthread_once_t *once, void (*routine)(void))
{
    return pass_once(REAL_EXISTS(pthread_once) ? real.pthread_once : pass_without_threads, once,
                     (void (*)(void *))routine, NULL, CALLER);
}

static int pass_as_c11(pthread_once_t *once, void (*routine)(void))
{
    REAL_NEWEST(call_once)((once_flag *)once, routine);
    return 0;
}

EXPORT_SINCE(call_once, "GLIBC_2.28");
EXPORT void versioned_call_once(once_flag *once, void (*routine)(void))
{
    pass_once(pass_as_c11, (pthread_once_t *)once, (void (*)(void *))routine, NULL, CALLER);
}

static int pass_as_libcxx(pthread_once_t *once, void (*routine)(void))
{
    libcxx_call_once()(once, NULL, (void (*)(void *))routine);
    return 0;
}

EXPORT libcxx_once_function libcxx_once __asm__(LIBCXX_CALL_ONCE);
void libcxx_once(void *flag, void *argument, void (*routine)(void *))
{
    pass_once(pass_as_libcxx, flag, routine, argument, CALLER);
}
