#include "glibc/libcxx.h"
#include "glibc/dynamic.h"
#include "glibc/real.h"

struct libcxx_locks libcxx_locks;

/* Taken from an object whose slot may since have been emptied, or given to another. */
static struct source {
    const struct object *object;
    const Elf64_Dyn *dynamic;
    uintptr_t call_once;
} source;

static bool source_is_loaded(void)
{
    const struct object *object = LOAD(source.object);
    return object && LOAD(object->map) && object->dynamic == source.dynamic;
}

void libcxx_look_in(const struct object *object)
{
    static const char *const locking[COUNT(libcxx_locks.calls)] = {
        "_ZNSt3__15mutex4lockEv", "_ZNSt3__115recursive_mutex4lockEv", "_ZNSt3__15mutex8try_lockEv",
        "_ZNSt3__115recursive_mutex8try_lockEv"};
    if (source.object == object)
        STORE(source.object, NULL);
    uintptr_t call_once = source_is_loaded() ? 0 : dynamic_address(object->map, LIBCXX_CALL_ONCE);
    if (!call_once)
        return;
    source.dynamic = object->dynamic;
    source.call_once = call_once;
    STORE(source.object, object);

    STORE(libcxx_locks.size, 0);
    for (size_t i = 0; i < COUNT(locking); i++) {
        uintptr_t function = dynamic_address(object->map, locking[i]);
        libcxx_locks.calls[i] = function && is_readable(function) ? machine_first_call_of(function)
                                                                  : (struct machine_first_call){0};
    }
    libcxx_locks.start = object->start;
    STORE(libcxx_locks.size, object->end - object->start);
}

libcxx_once_function *libcxx_call_once(void)
{
    return (libcxx_once_function *)(source_is_loaded() ? source.call_once
                                                       : real_find_next(LIBCXX_CALL_ONCE));
}
