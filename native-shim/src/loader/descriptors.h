/* A first use of thread-local storage through a descriptor is seen only if the loader calls
 * __tls_get_addr through a slot, which newer glibcs do not. */
#pragma once
#include "glibc/objects.h"

/* Records a gap if this object's first uses will be missed. */
void descriptors_look_in(const struct object *object);
