/* Reads a loaded object's program headers. */
#pragma once
#include "glibc/objects.h"

enum { BUILD_ID_BYTES = 32 };

/* Fills in where the object lies, and writes its build id, if it has one, in hexadecimal. */
void headers_measure(struct object *object, const struct link_map *map, char *build_id);
