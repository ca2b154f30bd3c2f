/* Follows the program's alarms and timers, since their handlers may end a cycle. */
#pragma once

/* The program has set a handler for SIGALRM, whose timer may date from before an exec. */
void timers_note_inherited(void);
/* A wait has just been recorded. The journal learns of any timer that is set now, or later. */
void timers_record_with_wait(void);
/* Makes a timer's system call for the program, and takes note. */
long timers_syscall(long number, long first, long second, long third, long fourth);
