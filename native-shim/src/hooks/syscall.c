/* prctl and syscall, which can do what other hooks watch for, and install a seccomp filter. */
#include "glibc/real.h"
#include "hooks/running.h"
#include "runtimes/jvm.h"
#include "thread/channels.h"
#include "thread/crash.h"
#include "thread/record.h"
#include "thread/timers.h"
#include <limits.h>
#include <linux/seccomp.h>

/* A process with a filter gets no further system call from the shim. */
static void fall_silent(void)
{
    RECORD(KIND_GAP, VALUES(LOSS_RECORDS),
           TEXTS("a process installed a seccomp filter; it and its children were not recorded from "
                 "then on"));
    crash_unwatch();
    STORE(sandboxed, true);
}

/* Libraries pass no filter to ask whether the kernel has the feature. */
static void before_prctl(long option, long mode, long filter)
{
    if ((int)option == PR_SET_SECCOMP && (filter || (int)mode == SECCOMP_MODE_STRICT))
        fall_silent();
    if ((int)option == PR_SET_TSC && (int)mode == PR_TSC_SIGSEGV)
        STORE(journal_clock_traps, true);
}

uintptr_t route_prctl(long option, long mode, long filter)
{
    before_prctl(option, mode, filter);
    return (uintptr_t)REAL(prctl);
}

/* C++'s futures and latches wake every waiter; a lock wakes one. */
static void before_futex(uintptr_t word, int operation, int count)
{
    if (operation == FUTEX_WAKE && count == INT_MAX)
        channels_send(word);
    if (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET) {
        channels_settle();
        self.awaited_futex = word;
    }
}

uintptr_t route_syscall(long number, long first, long second, const uintptr_t *return_slot,
                        long third)
{

    if (number == SYS_futex && !jvm_contains(*return_slot))
        before_futex(first, (int)second & FUTEX_CMD_MASK, (int)third);
    if (number == SYS_getrandom)
        self.random_calls++;
    if (number == SYS_sched_yield)
        return (uintptr_t)yield_syscall;
    if (machine_is_alarm_call(number) || number == SYS_setitimer || number == SYS_timer_settime)
        return (uintptr_t)timers_syscall;
    if (number == SYS_prctl)
        before_prctl(first, second, third);
    if (number == SYS_seccomp &&
        ((int)first == SECCOMP_SET_MODE_FILTER ? third : !(int)first && !(int)second))
        fall_silent();
    return (uintptr_t)REAL(syscall);
}
