/* Starts the shim at its first use, which may come before any constructor. */
#pragma once
#include "base.h"

/* The real executable's path. */
extern char startup_executable[PATH_BYTES];

void startup_begin(void);
/* The part that needs libc; called before the first constructor that the shim sees. */
void startup_finish(void);
/* Lets the watcher inspect this process where Yama allows only ancestors to. */
void startup_admit_watcher(void);
