/* Records locks that one thread locks and another unlocks, and when such a lock is gone. */
#pragma once
#include "base/base.h"

void handover_note(uintptr_t lock);
/* The lock at this address was initialised or destroyed. */
void handover_expire(uintptr_t lock);
/* A library between these addresses was unloaded. */
void handover_expire_between(uintptr_t start, uintptr_t end);
