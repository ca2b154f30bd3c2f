/* The begin and end of dlopen, dlmopen and dlclose. */
#pragma once
#include <stdbool.h>

/* Whether code may be running in a namespace that the shim cannot see. */
extern bool loads_used_namespaces;
