/* The parent of the command and of the watcher. The command's fate never depends on the watcher. */
#include "launcher.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STALL_SECONDS = 15, DESCRIPTOR_SEARCH = 4096 };

struct child {
    pid_t pid;
    bool ended;
    int status;
};

static struct child command, watcher;
static sigset_t original_mask, awaited;
static struct sigaction original_child_action;

static void restore_signals(void)
{
    sigaction(SIGCHLD, &original_child_action, NULL);
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
}

/* Job control stops the launcher as it does the command; every other signal is passed on. */
static void take_signals(void)
{
    sigfillset(&awaited);
    sigdelset(&awaited, SIGTSTP);
    sigdelset(&awaited, SIGTTIN);
    sigdelset(&awaited, SIGTTOU);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original_child_action);
    sigprocmask(SIG_BLOCK, &awaited, &original_mask);
}

bool yama_restricts(void)
{
    char scope = '0';
    int descriptor = open("/proc/sys/kernel/yama/ptrace_scope", O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        if (read(descriptor, &scope, 1) != 1)
            scope = '0';
        close(descriptor);
    }
    return scope == '1';
}

static void close_from(int first)
{
    if (syscall(SYS_close_range, first, ~0U, 0) != 0)
        for (int descriptor = first; descriptor < DESCRIPTOR_SEARCH; descriptor++)
            close(descriptor);
}

static void start_command(const struct invocation *invocation)
{
    add_watching_to_environment();
    command.pid = fork();
    if (command.pid < 0)
        fail(EXIT_CANNOT_RUN, "cannot run %s: %s", invocation->command[0], strerror(errno));
    if (command.pid == 0) {
        restore_signals();
        become(invocation->command);
    }
    journal->command_pid = command.pid;
}

/* A pipe's other end must see it close when the command closes it. Descriptors stay only where a
 * report's path, such as /dev/stdout or /dev/fd/63, may name one. */
static void drop_descriptors(const struct invocation *invocation)
{
    bool names_descriptor = false;
    for (char **option = invocation->options; *option; option++)
        names_descriptor |= strstr(*option, "=/dev/") || strstr(*option, "=/proc/self/");
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    if (names_descriptor)
        return;
    dup2(nothing, STDOUT_FILENO);
    close_from(STDERR_FILENO + 1);
}

pid_t start_watcher(const struct invocation *invocation, const struct log_folder *folder,
                    pid_t root)
{
    size_t count = 0;
    while (invocation->options[count])
        count++;
    char *fixed[] = {"watch", folder->path, formatted("%d", (int)root),
                     folder->temporary ? "temporary" : "kept"};
    char *arguments[COUNT(fixed) + count + 1];
    memcpy(arguments, fixed, sizeof fixed);
    memcpy(arguments + COUNT(fixed), invocation->options, (count + 1) * sizeof *arguments);
    watcher.pid = fork();
    if (watcher.pid == 0) {
        /* A session of its own, so that Ctrl-C and signals to the group reach the command alone. */
        setsid();
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        (void)signal(SIGXFSZ, SIG_IGN);
        char **analyzer = analyzer_command(arguments);
        execvpe(analyzer[0], analyzer, analyzer_environment());
        fail(EXIT_NOT_FOUND, "cannot start %s: %s. Install Java 17 or later, or set JAVA_HOME.",
             analyzer[0], strerror(errno));
    }
    watcher.ended = watcher.pid < 0;
    watcher.status = W_EXITCODE(EXIT_CANNOT_RUN, 0);
    return watcher.pid;
}

static void reap(void)
{
    int status = 0;
    for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        struct child *child = pid == command.pid ? &command : pid == watcher.pid ? &watcher : NULL;
        if (child != &watcher)
            journal_append(pid, pid, &(struct event){KIND_PROCESS_END, VALUES(status)});
        if (child)
            *child = (struct child){pid, true, status};
        if (child == &command)
            STORE(journal->finished, 1 + (uint64_t)status);
    }
}

static void wait_for_command(void)
{
    while (!command.ended) {
        siginfo_t info;
        int number = sigwaitinfo(&awaited, &info);
        /* The terminal has sent its signals to the command too, and the kernel's own are ours. */
        if (number == SIGCHLD)
            reap();
        else if (number > 0 &&
                 (info.si_code <= 0 || (number == SIGHUP && getsid(0) == getpid()) ||
                  number == SIGALRM) &&
                 info.si_pid != command.pid && info.si_pid != getpid())
            kill(command.pid, number);
    }
}

static void wait_for_watcher(void)
{
    uint64_t heartbeat = LOAD(journal->heartbeat);
    for (int silent_seconds = 0; !watcher.ended; reap()) {
        if (sigtimedwait(&awaited, NULL, &(struct timespec){1, 0}) < 0 && errno == EAGAIN)
            silent_seconds++;
        if (heartbeat != LOAD(journal->heartbeat)) {
            heartbeat = LOAD(journal->heartbeat);
            silent_seconds = 0;
        }
        if (silent_seconds == STALL_SECONDS)
            kill(watcher.pid, SIGKILL);
    }
}

static __attribute__((noreturn)) void end_as(int status)
{
    if (WIFSIGNALED(status)) {
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, WTERMSIG(status));
        prctl(PR_SET_DUMPABLE, 0); /* The command's core dump must not be replaced by ours. */
        (void)signal(WTERMSIG(status), SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &only, NULL);
        (void)raise(WTERMSIG(status));
        _exit(128 + WTERMSIG(status));
    }
    _exit(WEXITSTATUS(status));
}

void supervise(const struct invocation *invocation, const struct log_folder *folder)
{
    take_signals();
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* Orphans stay in the tree that is watched. */
    journal->heartbeat = 1;           /* Tells readers that the journal has a watcher. */
    journal->ptracer = yama_restricts() ? getpid() : 0;
    start_command(invocation);
    drop_descriptors(invocation);
    start_watcher(invocation, folder, getpid());
    wait_for_command();
    wait_for_watcher();

    int verdict = WIFEXITED(watcher.status) ? WEXITSTATUS(watcher.status) : -1;
    if (verdict == EXIT_FINDING || verdict == EXIT_TIMEOUT || verdict == EXIT_OWN_FAILURE)
        _exit(verdict);
    if (verdict != 0)
        warn("the watcher failed, so this run has no verdict. Its records are kept: initwatch "
             "analyze %s",
             folder->path);
    end_as(command.status);
}
