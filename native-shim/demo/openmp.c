/* Stands in for libomp: on first use it takes a spin lock, and starts a profiler under it. */
#include <sched.h>
#include <stddef.h>

void *ompt_start_tool(unsigned version, const char *runtime) __attribute__((weak));

static int init_lock, started;

int omp_get_num_places(void)
{
    while (!__atomic_load_n(&started, __ATOMIC_ACQUIRE)) {
        /* Looking first keeps Arm's exclusive stores, which cannot be stepped, out of the spin. */
        if (__atomic_load_n(&init_lock, __ATOMIC_RELAXED) ||
            __atomic_exchange_n(&init_lock, 1, __ATOMIC_ACQUIRE)) {
            sched_yield();
            continue;
        }
        if (ompt_start_tool)
            ompt_start_tool(201811, "demo");
        __atomic_store_n(&started, 1, __ATOMIC_RELEASE);
    }
    return 1;
}

/* An OpenMP runtime is known by this entry point. */
void __kmpc_fork_call(void)
{
}
