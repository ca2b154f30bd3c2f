/* Starts as HIP does: under a once flag that every entry point passes, and calling tools. */
#include "scenario.h"
#include <sched.h>

void (*plugin_on_load)(void), (*plugin_on_start)(void), (*plugin_on_unload)(void);
static pthread_once_t started = PTHREAD_ONCE_INIT;
static void (*start_hook)(void);

static void start(void)
{
    if (start_hook)
        start_hook();
}

void runtime_set_hook(void (*hook)(void))
{
    start_hook = hook;
}

void runtime_call(void)
{
    pthread_once(&started, start);
}

void runtime_start_tool(const char *library, const char *entry_point)
{
    ((void (*)(void))dlsym(dlopen(library, RTLD_NOW), entry_point))();
}

void runtime_yield_for_ever(void)
{
    static volatile int done;
    while (!done)
        sched_yield();
}

/* A hand-made start-up lock, whose count of tries never repeats. */
void runtime_spin_start(void (*while_locked)(void))
{
    static atomic_int lock;
    for (volatile long tries = 0; atomic_exchange(&lock, 1); tries++)
        sched_yield();
    if (while_locked)
        while_locked();
    lock = 0;
}
