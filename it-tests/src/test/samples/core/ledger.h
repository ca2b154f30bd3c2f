#pragma once
#include <stdatomic.h>

/* Each takes two locks, in opposite orders. They wait for each other with one held. */
void ledger_credit(void);
void ledger_audit(void);

/* Takes both in one order, and lets them go. */
void ledger_balance(void);

/* Opens the plug-in under a spin lock. */
void ledger_start(void);

/* Each opens it too, and the second time only does something slow, which will end. */
void ledger_verify(void);
void ledger_poll_helper(void);
void ledger_await_helper(void);

/* Opens it with no lock held. It registers, and waits there for a flag. */
void ledger_load(void);
void ledger_register(void);
extern atomic_int ledger_may_register;

/* Each waits for itself, with no other library in between. */
void ledger_lock_twice(void);
void ledger_initialise(void);
