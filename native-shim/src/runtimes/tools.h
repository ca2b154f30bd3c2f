/* Records the start-up of profiling tools: OMPT's, rocprofiler's, ROCr's and CUDA's. */
#pragma once
#include "glibc/objects.h"

uint64_t tools_traits(const struct link_map *map);
/* Routes the object's own references to tool entry points through recording proxies. */
void tools_watch(const struct object *object);
/* The one proxy for a tool's entry point that `site` asks for; any other address comes back. */
uintptr_t tools_proxy(const char *name, uintptr_t address, uintptr_t site);
/* The entry point behind a proxy; any other address comes back as it is. */
const void *tools_behind(const void *address);
