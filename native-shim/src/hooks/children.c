/* Records the children that a signal has killed. One that got SIGKILL cannot say so itself. */
#include "glibc/real.h"
#include "thread/record.h"
#include <sys/wait.h>

static void note_killed(pid_t child, int signal)
{
    if (journal)
        journal_append((int)SYSCALL(getpid), (int)SYSCALL(gettid),
                       &(struct event){KIND_CHILD_KILLED, VALUES(child, signal)});
}

static pid_t noted(pid_t child, const int *status)
{
    if (child > 0 && status && WIFSIGNALED(*status))
        note_killed(child, WTERMSIG(*status));
    return child;
}

EXPORT pid_t wait(int *status)
{
    return noted(REAL_VERSION(wait, NULL)(status), status);
}

EXPORT pid_t waitpid(pid_t child, int *status, int options)
{
    return noted(REAL_VERSION(waitpid, NULL)(child, status, options), status);
}

EXPORT pid_t wait3(int *status, int options, struct rusage *usage)
{
    return noted(REAL_VERSION(wait3, NULL)(status, options, usage), status);
}

EXPORT pid_t wait4(pid_t child, int *status, int options, struct rusage *usage)
{
    return noted(REAL_VERSION(wait4, NULL)(child, status, options, usage), status);
}

EXPORT int waitid(idtype_t type, id_t id, siginfo_t *info, int options)
{
    int result = REAL_VERSION(waitid, NULL)(type, id, info, options);
    if (result == 0 && info && info->si_pid > 0 &&
        (info->si_code == CLD_KILLED || info->si_code == CLD_DUMPED))
        note_killed(info->si_pid, info->si_status);
    return result;
}
