#include "ledger.h"

#include "../../c/scenario.h"

#ifndef PARTIES
#define PARTIES 2
#endif

static pthread_mutex_t accounts = PTHREAD_MUTEX_INITIALIZER, journal = PTHREAD_MUTEX_INITIALIZER;
static atomic_int arrived, starting;
atomic_int ledger_may_register;

void ledger_credit(void)
{
    pthread_mutex_lock(&accounts);
    meet(&arrived, PARTIES);
    pthread_mutex_lock(&journal);
    abort();
}

void ledger_audit(void)
{
    pthread_mutex_lock(&journal);
    meet(&arrived, PARTIES);
    pthread_mutex_lock(&accounts);
    abort();
}

void ledger_balance(void)
{
    pthread_mutex_lock(&accounts);
    pthread_mutex_lock(&journal);
    pthread_mutex_unlock(&accounts);
    pthread_mutex_unlock(&journal);
}

void ledger_load(void)
{
    if (!dlopen("libplugin.so", RTLD_NOW))
        abort();
}

void ledger_start(void)
{
    while (atomic_exchange(&starting, 1))
        ;
    ledger_load();
    starting = 0;
}

void ledger_register(void)
{
    while (!ledger_may_register)
        sched_yield();
}

void ledger_verify(void)
{
    static atomic_int lock, calls;
    while (atomic_exchange(&lock, 1))
        sched_yield();
    volatile unsigned long sum = calls++;
    lock = 0;
    while (sum != 0)
        sum += 1;
    ledger_load();
    calls--;
}

static pid_t start_helper(void)
{
    pid_t helper = fork();
    if (helper == 0) {
        nap(100000);
        _exit(0);
    }
    return helper;
}

void ledger_poll_helper(void)
{
    if (atomic_exchange(&starting, 1))
        for (pid_t helper = start_helper(); waitpid(helper, NULL, WNOHANG) == 0;)
            sched_yield();
    ledger_load();
    starting = 0;
}

static sem_t helper_done;

static void note_helper(int number)
{
    (void)number;
    sem_post(&helper_done);
}

void ledger_await_helper(void)
{
    if (atomic_exchange(&starting, 1)) {
        sem_init(&helper_done, 0, 0);
        signal(SIGCHLD, note_helper);
        start_helper();
        sem_wait(&helper_done);
    }
    ledger_load();
    starting = 0;
}

void ledger_lock_twice(void)
{
    pthread_mutex_lock(&accounts);
    pthread_mutex_lock(&accounts);
    abort();
}

static pthread_once_t once = PTHREAD_ONCE_INIT;

static void set_up(void)
{
    pthread_once(&once, set_up);
    abort();
}

void ledger_initialise(void)
{
    pthread_once(&once, set_up);
    abort();
}
