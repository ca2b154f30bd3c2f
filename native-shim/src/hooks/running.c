/* Shows the probe two calls of a running thread that no counter in /proc does. It need not stop
 * one that yields to find out where, and must not stop one that may be in getrandom. */
#include "hooks/running.h"
#include "glibc/real.h"
#include "thread/record.h"

/* Counting in memory leaves the registers of a spin the same in every round. */
#define YIELD(call)                       \
    ({                                    \
        self.yield_site = THIS_CALL;      \
        machine_count(&self.yield_count); \
        __auto_type result = (call);      \
        machine_count(&self.yield_count); \
        result;                           \
    })

EXPORT int sched_yield(void)
{
    return YIELD(REAL(sched_yield)());
}

/* Later versions of glibc keep it only for old programs. */
EXPORT_AS(versioned_pthread_yield, "pthread_yield@" GLIBC_FIRST);
EXPORT int versioned_pthread_yield(void)
{
    return YIELD(REAL(sched_yield)());
}

EXPORT void thrd_yield(void)
{
    YIELD(machine_syscall(SYS_sched_yield, 0, 0, 0, 0, 0, 0));
}

long yield_syscall(long number)
{
    return YIELD(REAL(syscall)(number));
}

/* Under its version alone, so that a weak reference stays null where glibc lacks it. */
EXPORT_AS(versioned_getrandom, "getrandom@GLIBC_2.25");
EXPORT ssize_t versioned_getrandom(void *buffer, size_t length, unsigned flags)
{
    self.random_calls++;
    return REAL(getrandom)(buffer, length, flags);
}
