/* Reads a loaded object's dynamic section, without the loader and its locks. */
#pragma once
#include "base/base.h"
#include <link.h>

const Elf64_Dyn *dynamic_entry(const struct link_map *map, int64_t tag);
/* The table that a tag points to, or NULL. */
const void *dynamic_table(const struct link_map *map, int64_t tag);
/* The default version of a symbol that the object defines, or NULL. */
const Elf64_Sym *dynamic_symbol(const struct link_map *map, const char *name);
/* The same for one version of it, such as GLIBC_2.2.5; NULL stands for the default. */
const Elf64_Sym *dynamic_version(const struct link_map *map, const char *name, const char *version);
uintptr_t dynamic_address(const struct link_map *map, const char *name);
/* The name of the first undefined symbol that starts with the prefix, or NULL. */
const char *dynamic_import(const struct link_map *map, const char *prefix);
