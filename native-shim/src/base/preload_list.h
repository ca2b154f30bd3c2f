/* Edits the value of LD_PRELOAD. */
#pragma once
#include "base/base.h"

bool preload_list_has_shim(const char *list);
bool preload_list_ends_with_shim(const char *list);
/* Writes the list without any shim, and then `shim` unless that is NULL. The shim goes last, so
 * that the user's libraries keep their precedence. `into` needs room for both and two bytes. */
void preload_list_write(char *into, const char *list, const char *shim);
