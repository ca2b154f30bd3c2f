/* Has the analyzer read --baseline before the command starts, so that a slip costs no run. */
#include "launcher.h"
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 15 };

static bool analyzer_refuses(char *setting)
{
    struct sigaction original;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original);
    pid_t checker = fork();
    if (checker == 0) {
        dup2(STDERR_FILENO, STDOUT_FILENO);
        alarm(PATIENCE_SECONDS);
        become_analyzer((char *[]){"check-option", setting, NULL}, EXIT_NOT_FOUND);
    }
    /* An analyzer that cannot answer is no reason to withhold the command. */
    int status = 0;
    bool refuses = checker > 0 && waitpid(checker, &status, 0) == checker && WIFEXITED(status) &&
                   WEXITSTATUS(status) == EXIT_OWN_FAILURE;
    sigaction(SIGCHLD, &original, NULL);
    return refuses;
}

void check_baseline(const struct invocation *invocation)
{
    for (char **option = invocation->options; *option; option++) {
        const char *path = text_after(*option, "baseline=");
        struct stat file;
        /* A pipe can be read only once, which is left to the watcher. */
        if (path && stat(path, &file) == 0 && !S_ISFIFO(file.st_mode) && analyzer_refuses(*option))
            _exit(EXIT_OWN_FAILURE);
    }
}
