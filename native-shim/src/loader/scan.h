/* Keeps the table of objects in step with the loader's list. */
#pragma once
#include "base/base.h"

/* Records what was loaded and unloaded. Does nothing while another thread is in the loader. */
void scan_objects(void);
/* Sets `address` inside the object with that name, or to 0. False if the list was busy. */
bool scan_for_name(uint64_t name_hash, uintptr_t *address);
