/* The fork that makes the command, by the launcher or by the relay. */
#pragma once
#include <stdint.h>
#include <sys/types.h>

/* The signals that the launcher waits for, as the kernel's mask. Job control stops it as it does
 * the command, and SIGBUS needs its handler. */
uint64_t awaited_signals(void);
/* As fork. The child has the signal state and the timers that the caller had. The caller is left
 * with the awaited signals blocked, so that none can be lost. */
pid_t fork_command(void);
