#pragma once

/* Records fatal signals that nothing else handles, out of the program's sight. */
void crash_watch(void);
