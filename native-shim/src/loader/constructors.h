/* Records the begin and end of each object's constructors. */
#pragma once
#include "base/base.h"
#include <link.h>

/* Arranges for a newly seen object's constructors to be recorded. False if they will not be. */
bool constructors_watch(uint32_t slot, struct link_map *map, uintptr_t start);
