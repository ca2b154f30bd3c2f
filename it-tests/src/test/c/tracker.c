/* A preloaded profiler that follows forks, as NVIDIA's do. Those wait for ever in a process whose
 * fork they have not seen; this one ends it with status 9. */
#include "scenario.h"

static void note_pid(void)
{
    char pid[16];
    (void)snprintf(pid, sizeof pid, "%d", (int)getpid());
    setenv("TRACKED_PID", pid, 1);
}

__attribute__((constructor)) static void start(void)
{
    if (atoi(getenv("TRACKED_PID")) != getpid())
        _exit(9);
}

pid_t fork(void)
{
    pid_t child = ((pid_t(*)(void))dlsym(RTLD_NEXT, "fork"))();
    if (child == 0)
        note_pid();
    return child;
}
