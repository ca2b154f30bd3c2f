#pragma once
#include <signal.h>
#include <stdbool.h>

/* Records fatal signals that nothing else handles, out of the program's sight. */
void crash_watch(void);
/* Takes the handlers away again. */
void crash_unwatch(void);
bool crash_is_handler(sighandler_t handler);
