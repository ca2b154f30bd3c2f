#include "glibc/libcxx.h"
#include "glibc/dynamic.h"
#include "glibc/slots.h"

#define CALL_ONCE "_ZNSt3__111__call_onceERVmPvPFvS2_E"

extern const char libcxx_once_thunks[] __attribute__((visibility("hidden")));

struct libcxx_locks libcxx_locks;

static struct reference {
    uintptr_t *slot;
    uintptr_t target;
} references[OBJECT_SLOTS];

static uintptr_t thunk_of(uint32_t slot)
{
    return (uintptr_t)libcxx_once_thunks + (uintptr_t)slot * THUNK_BYTES;
}

static bool is_call_once(uintptr_t address)
{
    const struct object *object = objects_at(address);
    return object && dynamic_address(object->map, CALL_ONCE) == address;
}

static uintptr_t take_reference(const struct object *object, const char *name,
                                const uintptr_t *slot)
{
    (void)name;
    struct reference *reference = &references[object - objects];
    if (reference->slot || !*slot)
        return *slot;
    *reference = (struct reference){(uintptr_t *)slot, *slot};
    return thunk_of(object - objects);
}

void libcxx_call_once(uint32_t slot, void *flag, void (*routine)(void))
{
    const struct reference *reference = &references[slot];
    MACHINE_CALL_AS_SLOT(LOAD(reference->target), reference->slot, (uintptr_t)flag, 0,
                         (uintptr_t)routine, 0);
}

void libcxx_notice_binding(uint32_t slot)
{
    struct reference *reference = &references[slot];
    uintptr_t bound = LOAD(*reference->slot);
    bool is_writable = !object_is_read_only_at(&objects[slot], reference->slot);
    if (bound != thunk_of(slot) && is_writable && is_call_once(bound)) {
        STORE(reference->target, bound);
        STORE(*reference->slot, thunk_of(slot));
    }
}

static void note_lock_function(uintptr_t function)
{
    static unsigned count;
    struct machine_first_call call = machine_first_call_of(function);
    if (!call.site)
        return;
    uintptr_t start =
        libcxx_locks.size && libcxx_locks.start < call.site ? libcxx_locks.start : call.site;
    uintptr_t end = libcxx_locks.start + libcxx_locks.size;
    libcxx_locks.calls[count++ % COUNT(libcxx_locks.calls)] = call;
    libcxx_locks.start = start;
    libcxx_locks.size = (end > call.site ? end : call.site + 1) - start;
}

void libcxx_watch(const struct object *object)
{
    static const char *const locking[] = {
        "_ZNSt3__15mutex4lockEv", "_ZNSt3__115recursive_mutex4lockEv", "_ZNSt3__15mutex8try_lockEv",
        "_ZNSt3__115recursive_mutex8try_lockEv"};
    references[object - objects].slot = NULL;
    slots_replace(object, CALL_ONCE, take_reference);
    for (size_t i = 0; i < COUNT(locking) && dynamic_symbol(object->map, locking[0]); i++) {
        uintptr_t function = dynamic_address(object->map, locking[i]);
        if (function && is_readable(function))
            note_lock_function(function);
    }
}
