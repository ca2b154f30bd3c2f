/* Gives a HotSpot JVM the agent as it is created, and records its calls of JNI_OnLoad. */
#pragma once
#include "glibc/objects.h"

/* libjvm, once it is loaded. */
extern uintptr_t jvm_start, jvm_size;

static inline bool jvm_contains(uintptr_t address)
{
    return address - jvm_start < jvm_size;
}

void jvm_look_in(const struct object *object);
/* A proxy for what `caller` found by dlsym, or the address as it is. */
uintptr_t jvm_proxy(const char *name, uintptr_t address, uintptr_t caller);
