#include "ledger.h"

#include "scenario.h"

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
