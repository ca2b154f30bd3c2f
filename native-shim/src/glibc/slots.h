/* Stands in front of the function that the loader chose for an object, and leaves that choice. */
#pragma once
#include "glibc/objects.h"

/* What a slot is to hold. With lazy binding, it may still lead to the loader. */
typedef uintptr_t slot_chooser(const struct object *object, const char *name,
                               const uintptr_t *slot);

/* For each of the object's references to the function of that name. */
void slots_replace(const struct object *object, const char *name, slot_chooser *choose);

typedef bool slot_test(const struct object *object, const Elf64_Rela *relocation);

/* Whether any relocation of the object's passes the test. */
bool slots_have(const struct object *object, slot_test *passes);
bool slots_refers_to(const struct object *object, const Elf64_Rela *relocation, const char *name);
