/* The parent of the command and of the watcher. The command's fate never depends on the watcher. */
#include "command_fork.h"
#include "launcher.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STALL_SECONDS = 15,   /* without a heartbeat */
    REPORT_SECONDS = 300, /* after the command has ended */
    SIGNALLED_REPORT_SECONDS = 10,
    KILL_ROUNDS = 100,
};

struct child {
    pid_t pid;
    bool ended;
    int status;
};

static struct child command, watcher;
static sigset_t awaited;

static void on_bus_error(int number, siginfo_t *info, __attribute__((unused)) void *context)
{
    if (info->si_code > 0 && !journal_abandon(info->si_addr))
        _exit(EXIT_OWN_FAILURE);
    if (info->si_code <= 0 && command.pid > 0 && !command.ended && info->si_pid != command.pid)
        kill(command.pid, number);
}

static void take_signals(void)
{
    uint64_t mask = awaited_signals();
    for (int number = 1; number < NSIG; number++)
        if (mask >> (number - 1) & 1)
            sigaddset(&awaited, number);
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO},
              NULL);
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

pid_t start_watcher(const struct invocation *invocation, const struct log_folder *folder,
                    pid_t root, pid_t watched)
{
    char *fixed[] = {"watch", folder->path, formatted("%d", (int)root),
                     formatted("%d", (int)watched),
                     folder->temporary      ? "temporary"
                     : invocation->is_trial ? "silent"
                                            : "kept"};
    char **arguments = joined_words(fixed, COUNT(fixed), invocation->options);
    watcher.pid = fork();
    if (watcher.pid == 0) {
        /* A session of its own, so that Ctrl-C and signals to the group reach the command alone. */
        setsid();
        sigset_t none;
        sigemptyset(&none);
        sigprocmask(SIG_SETMASK, &none, NULL);
        (void)signal(SIGXFSZ, SIG_IGN);
        become_analyzer(arguments, EXIT_NOT_FOUND);
    }
    watcher.ended = watcher.pid < 0;
    watcher.status = W_EXITCODE(EXIT_CANNOT_RUN, 0);
    return watcher.pid;
}

/* Once it has ended, its id may be an orphan's. */
static bool is(const struct child *child, pid_t pid)
{
    return !child->ended && child->pid == pid;
}

static void reap(void)
{
    int status = 0;
    for (pid_t pid = 0; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        struct child *child = is(&command, pid) ? &command : is(&watcher, pid) ? &watcher : NULL;
        if (child != &watcher)
            journal_append(pid, pid, &(struct event){KIND_PROCESS_END, VALUES(status)});
        if (child)
            *child = (struct child){pid, true, status};
    }
}

static int64_t milliseconds(void)
{
    struct timespec now = journal_now(CLOCK_MONOTONIC);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* The terminal has sent its signals to the command too, and the kernel's own are ours. */
static bool is_for_command(const siginfo_t *info)
{
    return (info->si_code <= 0 || (info->si_signo == SIGHUP && getsid(0) == getpid())) &&
           info->si_pid != command.pid && info->si_pid != getpid();
}

/* Seconds are counted, not read from a clock, so that a frozen job's watcher is not blamed. */
static int silent_seconds, report_seconds = REPORT_SECONDS;

static void handle_signal(const siginfo_t *info)
{
    int number = info->si_signo;
    if (number == SIGCHLD)
        reap();
    else if (!command.ended && is_for_command(info))
        kill(command.pid, number);
    else if (command.ended && (number == SIGINT || number == SIGTERM || number == SIGQUIT) &&
             report_seconds > SIGNALLED_REPORT_SECONDS)
        report_seconds = SIGNALLED_REPORT_SECONDS;
}

/* A stalled watcher is ended while the command runs too: it may hold a thread stopped by ptrace.
 * One that is slow to start holds nothing, and has time until its verdict is due. */
static void check_watcher(bool overdue)
{
    static uint64_t last_beat = 1;
    uint64_t beat = LOAD(journal->heartbeat);
    bool expected = beat != 1 || command.ended || overdue;
    silent_seconds = beat == last_beat && expected ? silent_seconds + 1 : 0;
    last_beat = beat;
    report_seconds -= command.ended || overdue;
    if (!watcher.ended && (silent_seconds >= STALL_SECONDS || report_seconds <= 0))
        kill(watcher.pid, SIGKILL);
}

static int verdict(void)
{
    int status = WIFEXITED(watcher.status) ? WEXITSTATUS(watcher.status) : -1;
    return status == 0 || status == EXIT_FINDING || status == EXIT_TIMEOUT ||
                   status == EXIT_OWN_FAILURE || status == EXIT_INCOMPLETE
               ? status
               : -1;
}

static void warn_of_lost_verdict(const struct log_folder *folder)
{
    const char *how = silent_seconds >= STALL_SECONDS || report_seconds <= 0 ? "stalled"
                      : WIFSIGNALED(watcher.status)                          ? "was killed"
                                                                             : "failed";
    if (access(journal_path, F_OK) == 0)
        warn("the watcher %s, so this run has no verdict. Its records are kept: initwatch "
             "analyze %s",
             how, folder->path);
    else
        warn("the watcher %s, so this run has no verdict, and its records are gone", how);
}

/* Each round's orphans are the next round's children. */
static void kill_descendants(void)
{
    const char *list = formatted("/proc/self/task/%d/children", (int)getpid());
    kill(command.pid, SIGKILL);
    bool any = true;
    for (int round = 0; any && round < KILL_ROUNDS; round++) {
        FILE *children = fopen(list, "re");
        any = false;
        for (char pid[16]; children && fscanf(children, "%15s", pid) == 1; any = true)
            kill((pid_t)strtol(pid, NULL, 10), SIGKILL);
        if (children)
            (void)fclose(children);
        nanosleep(&(struct timespec){0, 10000000}, NULL);
        reap();
    }
}

static void wait_for_both(const struct invocation *invocation, const struct log_folder *folder)
{
    int64_t start = milliseconds(), last_check = start;
    for (bool warned = false;;) {
        if (watcher.ended && verdict() < 0 && !warned) {
            warned = true;
            warn_of_lost_verdict(folder);
        }
        if (command.ended && watcher.ended)
            return;
        if (command.ended) /* Each time, since its orphans can scribble on it. */
            STORE(journal->finished, 1 + (uint64_t)command.status);
        int64_t now = milliseconds();
        bool overdue = invocation->timeout_ms && now - start >= invocation->timeout_ms;
        if (overdue && warned && !invocation->keeps_stalled && !command.ended) {
            warn("--timeout has passed; killing %s", invocation->command[0]);
            kill_descendants();
            _exit(EXIT_TIMEOUT);
        }
        if (now - last_check >= 1000) {
            last_check = now;
            check_watcher(overdue);
        }
        siginfo_t info;
        if (sigtimedwait(&awaited, &info, &(struct timespec){1, 0}) > 0)
            handle_signal(&info);
    }
}

void end_as(int status)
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

void end_with_verdict(const struct invocation *invocation, int verdict, int status)
{
    if (verdict > 0 && verdict != EXIT_INCOMPLETE)
        _exit(verdict);
    if (invocation->requires_complete && verdict != 0 && status == 0)
        fail(EXIT_OWN_FAILURE,
             "--require-complete: the command passed, but not all of it was seen");
    end_as(status);
}

static __attribute__((noreturn)) void follow_command(const struct invocation *invocation,
                                                     const struct log_folder *folder)
{
    take_signals();
    drop_descriptors(invocation);
    start_watcher(invocation, folder, getpid(), command.pid);
    wait_for_both(invocation, folder);
    end_with_verdict(invocation, verdict(), command.status);
}

void supervise(const struct invocation *invocation, const struct log_folder *folder)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* Orphans stay in the tree that is watched. */
    journal->heartbeat = 1;           /* Tells readers that the journal has a watcher. */
    journal->ptracer = yama_restricts() ? getpid() : 0;
    add_watching_to_environment(invocation);
    if (profiler_follows_forks())
        start_through_relay(invocation, folder);
    command.pid = fork_command();
    if (command.pid < 0)
        fail(EXIT_CANNOT_RUN, "cannot run %s: %s", invocation->command[0], strerror(errno));
    if (command.pid == 0)
        become(invocation->command);
    record_if_nested(command.pid);
    follow_command(invocation, folder);
}

void resume(char **arguments)
{
    command.pid = (pid_t)strtol(arguments[0], NULL, 10);
    siginfo_t info;
    if (command.pid <= 0 || waitid(P_PID, command.pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
        fail(EXIT_OWN_FAILURE, "resume is for the launcher's own use. See initwatch --help.");
    struct log_folder folder = {arguments[1], strcmp(arguments[2], "temporary") == 0};
    struct invocation invocation = parse_invocation(arguments + 3);
    /* If the folder is gone by now, the watcher says so. */
    if (!journal_open(formatted("%s/journal", folder.path))) {
        static struct journal_header closed = {.reserved = 1, .heartbeat = 1};
        journal = &closed;
    }
    follow_command(&invocation, &folder);
}
