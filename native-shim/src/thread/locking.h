/* What the hooks of all kinds of lock share. */
#pragma once
#include "thread/order.h"
#include <time.h>

/* A wait is made in two calls, so that only one that outlasts this limit is recorded. */
struct timespec locking_end_of_patience(void);
/* False under another interposer, which must see the calls that the program made, and no others. */
bool locking_may_split_waits(void);
/* Lists the hold if the call's result says that it is had, and returns the result. */
int locking_acquired(int result, struct hold hold);
/* The lock is initialised by the code at `maker`, or destroyed if that is 0. */
void locking_renew(const void *lock, uintptr_t maker);
