/* The functions that the program would have called for the guards of C++ statics. */
#pragma once
#include "base/base.h"
#include <link.h>

/* NULL until a C++ runtime has been found. */
extern const struct guard_functions {
    int (*acquire)(uint32_t *);
    void (*release)(uint32_t *);
    void (*abort)(uint32_t *);
} * real_guards;

/* Takes this object's, if it has them and none were found before. */
void guards_look_in(const struct link_map *map, bool stays_loaded);
