#pragma once
#include <link.h>
#include <stdbool.h>

/* Hands C++ static guards to this object's runtime, if it has one and none was found before. */
void guards_look_in(const struct link_map *map, bool stays_loaded);
