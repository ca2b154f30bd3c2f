#include "command_fork.h"
#include "base/base.h"
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

static uint64_t bit_of(int signal)
{
    return 1UL << (signal - 1);
}

uint64_t awaited_signals(void)
{
    return ~(bit_of(SIGTSTP) | bit_of(SIGTTIN) | bit_of(SIGTTOU) | bit_of(SIGBUS));
}

pid_t fork_command(void)
{
    uint64_t awaited = awaited_signals(), mask = 0;
    struct kernel_action by_default = {0}, on_child = {0};
    struct itimerval off = {0}, timers[ITIMER_PROF + 1] = {0};
    SYSCALL(rt_sigprocmask, SIG_BLOCK, &awaited, &mask, sizeof mask);
    SYSCALL(rt_sigaction, SIGCHLD, &by_default, &on_child, sizeof mask);
    for (size_t i = 0; i < COUNT(timers); i++)
        SYSCALL(setitimer, i, &off, &timers[i]);
    pid_t child = fork();
    if (child != 0)
        return child;
    for (size_t i = 0; i < COUNT(timers); i++)
        SYSCALL(setitimer, i, &timers[i], 0);
    SYSCALL(rt_sigaction, SIGCHLD, &on_child, 0, sizeof mask);
    SYSCALL(rt_sigprocmask, SIG_SETMASK, &mask, 0, sizeof mask);
    return 0;
}
