/* Reads a file on the quiet. Closing any descriptor of a file drops every record lock that the
 * process has on it, so where the process has the file open, its own descriptor is used. */
#pragma once
#include "base/base.h"
#include <sys/stat.h>

struct borrowed_file {
    long descriptor; /* for pread alone; negative if there is none */
    bool is_ours;
};

struct borrowed_file borrow_file(const char *path, const struct stat *file);
void return_file(struct borrowed_file file);
