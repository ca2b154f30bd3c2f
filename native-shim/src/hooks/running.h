#pragma once

/* Stands for syscall(SYS_sched_yield). */
long yield_syscall(long number);
