/* `initwatch prove`. The analyzer decides on each run, and the launcher starts it, so that the
 * command gets its arguments, environment and descriptors just as it does under `run`. */

#include "launcher.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORD_LIMIT = 32 };

/* Each of its words ends in a zero byte, and an empty word ends it. */
struct order {
    bool is_quiet;
    const char *setting; /* NAME=value, NAME to unset it, or "-" */
    char *options[WORD_LIMIT];
};

static sigset_t original_mask;
static struct sigaction original_on_child;
static off_t input_start;
static volatile sig_atomic_t ending_signal, current_run;

/* The terminal has sent its signals to the run too. */
static void on_ending_signal(int number, siginfo_t *info, __attribute__((unused)) void *context)
{
    ending_signal = number;
    if (current_run > 0 && info->si_code <= 0)
        kill(current_run, number);
}

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

static void handle_ending_signals(const struct sigaction *action)
{
    for (size_t i = 0; i < COUNT(ending_signals); i++) {
        struct sigaction now;
        if (sigaction(ending_signals[i], NULL, &now) == 0 && now.sa_handler != SIG_IGN)
            sigaction(ending_signals[i], action, NULL);
    }
}

static bool read_order(FILE *orders, struct order *order)
{
    char *words[2 + WORD_LIMIT] = {0};
    size_t count = 0;
    for (size_t size = 0; count + 1 < COUNT(words); count++, size = 0) {
        if (getdelim(&words[count], &size, '\0', orders) <= 0)
            return false;
        if (!*words[count])
            break;
    }
    words[count] = NULL;
    if (count < 2)
        return false;
    order->is_quiet = strcmp(words[0], "quiet") == 0;
    order->setting = words[1];
    memcpy(order->options, words + 2, sizeof order->options);
    return true;
}

static void silence(void)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (input_start < 0 || lseek(STDIN_FILENO, input_start, SEEK_SET) < 0)
        dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    dup2(nothing, STDERR_FILENO);
}

static __attribute__((noreturn)) void run_as_ordered(const struct order *order, char **command)
{
    handle_ending_signals(&(struct sigaction){.sa_handler = SIG_DFL});
    sigaction(SIGCHLD, &original_on_child, NULL);
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
    if (order->is_quiet)
        silence();
    if (strchr(order->setting, '='))
        putenv((char *)order->setting);
    else
        unsetenv(order->setting);
    char **rest = joined_words(order->options, count_words(order->options),
                               joined_words((char *[]){"--"}, 1, command));
    struct invocation invocation = parse_invocation(joined_words((char *[]){"trial"}, 1, rest));
    launch(&invocation);
}

static int wait_for(pid_t child)
{
    int status = W_EXITCODE(EXIT_OWN_FAILURE, 0);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        ;
    return status;
}

static int run_once(const struct order *order, char **command)
{
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    pid_t run = ending_signal ? -1 : fork();
    if (run == 0)
        run_as_ordered(order, command);
    current_run = run;
    sigprocmask(SIG_SETMASK, &before, NULL);
    int status = wait_for(run);
    current_run = 0;
    return status;
}

static pid_t start_prover(const struct invocation *invocation, int orders, int answers)
{
    pid_t prover = fork();
    if (prover != 0)
        return prover;
    setsid(); /* It is to report what it has, after Ctrl-C too. */
    fcntl(orders, F_SETFD, 0);
    fcntl(answers, F_SETFD, 0);
    char *fixed[] = {"conduct", formatted("%d", orders), formatted("%d", answers),
                     formatted("%zu", count_words(invocation->options))};
    char **rest =
        joined_words(invocation->options, count_words(invocation->options), invocation->command);
    become_analyzer(joined_words(fixed, COUNT(fixed), rest), EXIT_OWN_FAILURE);
}

void prove(struct invocation *invocation)
{
    int orders[2], answers[2];
    check_command(invocation->command);
    if (invocation->log)
        invocation->options =
            joined_words((char *[]){formatted("log=%s", invocation->log)}, 1, invocation->options);
    if (pipe2(orders, O_CLOEXEC) != 0 || pipe2(answers, O_CLOEXEC) != 0)
        fail(EXIT_OWN_FAILURE, "cannot make a pipe: %s", strerror(errno));
    input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original_on_child);
    sigprocmask(SIG_BLOCK, NULL, &original_mask);
    pid_t prover = start_prover(invocation, orders[1], answers[0]);
    close(orders[1]); /* The other reading end stays, so that no answer can raise SIGPIPE. */
    handle_ending_signals(
        &(struct sigaction){.sa_sigaction = on_ending_signal, .sa_flags = SA_SIGINFO | SA_RESTART});
    FILE *stream = fdopen(orders[0], "r");
    int first_status = -1;
    for (struct order order; stream && read_order(stream, &order);) {
        int status = run_once(&order, invocation->command);
        first_status = first_status < 0 ? status : first_status;
        dprintf(answers[1], "%d %d\n", status, (int)ending_signal);
    }
    int verdict = wait_for(prover);
    if (ending_signal)
        end_as(ending_signal);
    if (!WIFEXITED(verdict) || first_status < 0)
        _exit(EXIT_OWN_FAILURE);
    end_with_verdict(invocation, WEXITSTATUS(verdict), first_status);
}
