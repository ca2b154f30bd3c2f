/* Does what its arguments say, in order. It prints "ready" when a core is worth taking. */
#include "../../c/scenario.h"
#include "ledger.h"

#include <sys/prctl.h>

enum { TENSOR_BYTES = 64 << 20, PAGE_BYTES = 4096 };

static void ready(void)
{
    puts("ready");
    fflush(stdout);
}

static void *audit(void *unused)
{
    ledger_audit();
    return unused;
}

static void cycle(void)
{
    spawn(tick_for_ever, NULL);
    spawn(audit, NULL);
    ready();
    ledger_credit();
}

static void *balance(void *unused)
{
    for (;;)
        ledger_balance();
    return unused;
}

static void contend(void)
{
    for (int i = 0; i < 3; i++)
        spawn(balance, NULL);
    ready();
    balance(NULL);
}

static void give_up(int number)
{
    _exit(number);
}

/* As faulthandler and Open MPI do. */
static void pass_on(int number)
{
    raise(number);
}

static void handle(int number, void (*handler)(int))
{
    sigaction(number,
              &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESETHAND | SA_NODEFER},
              NULL);
}

static void set_timer(void)
{
    timer_t timer = NULL;
    timer_create(CLOCK_MONOTONIC, NULL, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value = {1000, 0}}, NULL);
}

static void *watchdog(void *unused)
{
    nap(200);
    abort();
    return unused;
}

static void wait_for_watchdog(void)
{
    static sem_t never;
    sem_init(&never, 0, 0);
    spawn(watchdog, NULL);
    sem_wait(&never);
}

/* Each has a word in every 16th page. */
static void hold_tensors(long count)
{
    for (long i = 0; i < count; i++) {
        char *tensor =
            mmap(NULL, TENSOR_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        for (long at = 0; at < TENSOR_BYTES; at += 16L * PAGE_BYTES)
            *(long *)(tensor + at) = random();
    }
}

static void follow(const char *step)
{
    if (strcmp(step, "cycle") == 0)
        cycle();
    else if (strcmp(step, "contend") == 0)
        contend();
    else if (strcmp(step, "ready") == 0)
        ready();
    else if (strcmp(step, "timer") == 0)
        set_timer();
    else if (strcmp(step, "alarm") == 0)
        alarm(1000);
    else if (strcmp(step, "handle-alarm") == 0)
        handle(SIGALRM, give_up);
    else if (strcmp(step, "pass-on-abort") == 0)
        handle(SIGABRT, pass_on);
    else if (strcmp(step, "watchdog") == 0)
        wait_for_watchdog();
    else if (strncmp(step, "ledger_", 7) == 0)
        ((void (*)(void))dlsym(RTLD_DEFAULT, step))();
    else if (strncmp(step, "tensors=", 8) == 0)
        hold_tensors(strtol(step + 8, NULL, 10));
}

int main(int count, char **arguments)
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    for (int i = 1; i < count; i++)
        follow(arguments[i]);
    return 0;
}
