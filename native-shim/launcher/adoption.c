/* For -javaagent alone: starts a watcher for the JVM that ran the launcher, from the installation
 * that the agent has unpacked. The answer on stdout is the journal's path, or why there is none. */
#include "launcher.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Of two settings with one name, the later counts. */
static bool is_set(const struct invocation *invocation, const char *name, const char *value)
{
    bool has_value = false;
    for (char **option = invocation->options; *option; option++)
        if (text_after(*option, name))
            has_value = strcmp(text_after(*option, name), value) == 0;
    return has_value;
}

static void record_gap(pid_t jvm, enum loss loss, const char *text)
{
    journal_append(jvm, jvm, &(struct event){KIND_GAP, VALUES(loss), TEXTS(text)});
}

static void record_start(pid_t jvm, const struct invocation *invocation)
{
    char *executable = realpath(formatted("/proc/%d/exe", (int)jvm), NULL);
    executable = executable ? executable : "";
    record_run_start(executable, invocation->command);
    journal_append(jvm, jvm,
                   &(struct event){KIND_PROCESS_START, VALUES(0, 0, 0, 0), TEXTS(executable)});
    record_gap(jvm, LOSS_SHIM,
               "the agent ran alone. Under `initwatch run -- java ...` the shim would add "
               "native locks, loads and constructors, once flags, crashes and child processes");
    if (is_set(invocation, "hazards=", "off"))
        record_gap(jvm, LOSS_PREDICTION,
                   "no hazards were predicted: the agent had hazards=off, or was loaded into "
                   "a running JVM");
    journal->heartbeat = 1;
}

static void remove_installation(void)
{
    static const char *const parts[] = {"bin/initwatch",
                                        "lib/libinitwatch-agent.so",
                                        "lib/analyzer.jar",
                                        "lib/jdk",
                                        "bin",
                                        "lib",
                                        ""};
    for (size_t i = 0; i < COUNT(parts); i++)
        (void)remove(installed(parts[i]));
}

static __attribute__((noreturn)) void look_after_watcher(const struct invocation *invocation,
                                                         const struct log_folder *folder, pid_t jvm)
{
    setsid();
    (void)signal(SIGCHLD, SIG_DFL);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
    pid_t watcher = start_watcher(invocation, folder, jvm, jvm);
    int status = 0;
    while (watcher > 0 && waitpid(watcher, &status, 0) < 0 && errno == EINTR)
        ;
    if (watcher < 0 || WIFSIGNALED(status))
        warn("the watcher failed, so this JVM gets no verdict");
    remove_installation();
    int verdict = watcher > 0 && WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_OWN_FAILURE;
    STORE(journal->reported, 1 + (verdict && verdict != EXIT_FINDING ? EXIT_OWN_FAILURE : verdict));
    _exit(0);
}

void adopt(char **arguments)
{
    pid_t jvm = getppid();
    /* Only a copy that the agent made may be removed afterwards. */
    if (access(installed("lib/libinitwatch-agent.so"), F_OK) != 0)
        fail(EXIT_OWN_FAILURE, "adopt is for the Java agent's own use. See initwatch --help.");
    int real_errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    arguments[0] = "agent";
    struct invocation invocation = parse_invocation(arguments);
    if (invocation.requires_complete)
        fail(EXIT_OWN_FAILURE,
             "require-complete needs initwatch run: the agent alone never sees everything");
    if (is_set(&invocation, "hazards=", "log") && !invocation.log)
        fail(EXIT_OWN_FAILURE, "hazards=log needs log=DIR");
    if (is_set(&invocation, "gate=", "true") && is_set(&invocation, "fail-on=", "hazard") &&
        (is_set(&invocation, "hazards=", "log") || is_set(&invocation, "hazards=", "off")))
        fail(EXIT_OWN_FAILURE,
             "a gate with fail-on=hazard needs hazards=tell, from the JVM's start");
    invocation.options = joined_words((char *[]){"on-deadlock=keep"}, 1, invocation.options);
    dup2(real_errors, STDERR_FILENO);
    struct log_folder folder;
    if (!open_log(&invocation, &folder)) {
        dprintf(STDOUT_FILENO, "there is no room for a log");
        _exit(EXIT_OWN_FAILURE);
    }
    record_start(jvm, &invocation);
    pid_t keeper = fork();
    if (keeper == 0)
        look_after_watcher(&invocation, &folder, jvm);
    /* Yama lets that process, and so the watcher below it, inspect the JVM. */
    journal->ptracer = keeper > 0 && yama_restricts() ? keeper : 0;
    dprintf(STDOUT_FILENO, "%s", keeper > 0 ? journal_path : "cannot start a process");
    _exit(keeper > 0 ? 0 : EXIT_OWN_FAILURE);
}
