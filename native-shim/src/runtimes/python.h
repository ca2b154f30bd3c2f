/* Notes Python's stacks at a crash and at a fork, the two moments at which they are about to be
 * lost. It only reads memory, and calls no Python code. */
#pragma once
#include <link.h>

void python_look_in(const struct link_map *map);
