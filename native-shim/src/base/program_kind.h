/* Tells whether the shim can be preloaded into a program, before it is run. */
#pragma once
#include "base/base.h"

enum program_kind {
    PROGRAM_WATCHABLE, /* or unreadable, or absent */
    PROGRAM_STATIC,
    PROGRAM_PRIVILEGED,
    PROGRAM_MUSL,
    PROGRAM_FOREIGN,
    PROGRAM_RACE_CHECKER,
    PROGRAM_LAUNCHER, /* initwatch's own */
};

/* Follows #! lines to the interpreter. */
enum program_kind program_kind_of(const char *path);
/* Completes "cannot watch PROGRAM: ". */
const char *program_kind_reason(enum program_kind kind);
/* Finds a command as execvp would. False if there is none. */
bool program_find(const char *name, const char *search_path, char *found, size_t size);
