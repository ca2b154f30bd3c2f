/* Forks the command where a preloaded profiler can see it, and then becomes the launcher again.
 * Usage: relay WORDS JOURNAL_SETTING LAUNCHER resume ROOM_FOR_PID ...; the last WORDS arguments are
 * the command. */
#include "../launcher/command_fork.h"
#include "../launcher/launcher.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WORDS = 1, JOURNAL_SETTING, LAUNCHER, ROOM_FOR_PID = LAUNCHER + 2 };

static __attribute__((noreturn)) void give_up(int status, const char *program)
{
    dprintf(STDERR_FILENO, "initwatch: cannot run %s: %s\n", program, strerror(errno));
    _exit(status);
}

int main(int argc, char **argv, char **environment)
{
    char **command = argv + argc - strtol(argv[WORDS], NULL, 10);
    pid_t child = fork_command();
    if (child == 0) {
        putenv(argv[JOURNAL_SETTING]);
        execvp(command[0], command);
    }
    if (child <= 0)
        give_up(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, command[0]);
    (void)snprintf(argv[ROOM_FOR_PID], strlen(argv[ROOM_FOR_PID]) + 1, "%d", (int)child);
    /* Past the profiler's own exec, which would have it follow the launcher and the watcher. */
    errno = (int)-SYSCALL(execve, argv[LAUNCHER], argv + LAUNCHER, environment);
    give_up(EXIT_OWN_FAILURE, argv[LAUNCHER]);
}
