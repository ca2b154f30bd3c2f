/* dlsym, dladdr and dl_iterate_phdr: loader calls that load nothing, but take its locks. */
#include "glibc/glibc_private.h"
#include "glibc/objects.h"
#include "glibc/real.h"
#include "hooks/loads.h"
#include "loader/loader_locks.h"
#include "runtimes/jvm.h"
#include "runtimes/tools.h"
#include "thread/order.h"

typedef int object_visitor(struct dl_phdr_info *, size_t, void *);

static bool depends_on_caller(const void *handle)
{
    return handle == RTLD_DEFAULT || handle == RTLD_NEXT;
}

static void record_lookup(uintptr_t site, const void *handle, const char *name,
                          enum outcome outcome, const void *found)
{
    self.error_is_of_load = false;
    if (seen_first_time(mix(mix(mix(site, (uintptr_t)handle), text_hash(name)), outcome)))
        RECORD(KIND_SYMBOL_LOOKUP, VALUES(site, (uintptr_t)handle, outcome, (uintptr_t)found),
               TEXTS(name));
}

/* A return instruction inside the caller's object, or 0. Returning through it shows glibc the right
 * caller. That would break exceptions, but none passes through dlsym. */
static uintptr_t return_instruction_near(uintptr_t site)
{
    const struct object *caller = objects_at(site);
    return caller && caller->fini && !machine_has_shadow_stack() ? machine_find_return(caller->fini)
                                                                 : 0;
}

static bool has_readable_fini(uintptr_t site)
{
    const struct object *caller = objects_at(site);
    return caller && is_readable(caller->fini);
}

static void *dlsym_and_record(void *handle, const char *name)
{
    bool recorded = loader_locks_request(RESOURCE_LOADER_LOCK, CALLER);
    void *found = depends_on_caller(handle)
                      ? machine_call_from(handle, name, (uintptr_t)REAL(dlsym),
                                          return_instruction_near(CALLER))
                      : REAL(dlsym)(handle, name);
    order_record_unblocked(recorded);
    record_lookup(CALLER, handle, name, found ? OUTCOME_SUCCEEDED : OUTCOME_FAILED, found);
    return (void *)tools_proxy(name, jvm_proxy(name, (uintptr_t)found, CALLER), CALLER);
}

uintptr_t route_dlsym(void *handle, const char *name, uintptr_t unused,
                      const uintptr_t *return_slot)
{
    (void)unused;
    thread_prepare();
    if (!journal || !name)
        return (uintptr_t)REAL(dlsym);

    if (!depends_on_caller(handle) ||
        (has_readable_fini(*return_slot) && return_instruction_near(*return_slot)))
        return (uintptr_t)dlsym_and_record;
    order_record_unblocked(loader_locks_request(RESOURCE_LOADER_LOCK, *return_slot));
    record_lookup(*return_slot, handle, name, OUTCOME_UNKNOWN, NULL);
    return (uintptr_t)REAL(dlsym);
}

uintptr_t route_dlvsym(uintptr_t handle, uintptr_t name, uintptr_t version,
                       const uintptr_t *return_slot)
{
    (void)handle, (void)name, (void)version;
    order_record_unblocked(loader_locks_request(RESOURCE_LOADER_LOCK, *return_slot));
    return (uintptr_t)REAL(dlvsym);
}

/* Code finds a library by the address of a function in it, so the shim's must not lead here. */
EXPORT int dladdr(const void *address, Dl_info *info)
{
    bool recorded = loader_locks_request(RESOURCE_LOADER_LOCK, CALLER);
    int found = REAL_EXISTS(dladdr) ? real.dladdr(tools_behind(address), info) : 0;
    const void *hooked = found ? real_behind(address, info) : NULL;
    if (hooked)
        found = real.dladdr(hooked, info);
    order_record_unblocked(recorded);
    return found;
}

EXPORT int dladdr1(const void *address, Dl_info *info, void **extra, int flags)
{
    bool recorded = loader_locks_request(RESOURCE_LOADER_LOCK, CALLER);
    int found = REAL_EXISTS(dladdr1) ? real.dladdr1(tools_behind(address), info, extra, flags) : 0;
    const void *hooked = found ? real_behind(address, info) : NULL;
    if (hooked)
        found = real.dladdr1(hooked, info, extra, flags);
    order_record_unblocked(recorded);
    return found;
}

struct walk {
    object_visitor *visit;
    void *argument;
    bool recorded_as_blocked;
};

static int visit_after_wait(struct dl_phdr_info *object, size_t size, void *argument)
{
    struct walk *walk = argument;
    order_record_unblocked(walk->recorded_as_blocked);
    walk->recorded_as_blocked = false;
    return walk->visit(object, size, walk->argument);
}

static int iterate_and_record(object_visitor *visit, void *argument)
{
    struct walk walk = {visit, argument, loader_locks_request(RESOURCE_LOADER_LIST_LOCK, CALLER)};
    thread_push(hold_of(RESOURCE_LOADER_LIST_LOCK, loader_locks.list, CALLER));
    int result = walk.recorded_as_blocked ? REAL(dl_iterate_phdr)(visit_after_wait, &walk)
                                          : REAL(dl_iterate_phdr)(visit, argument);
    thread_release(loader_locks.list);
    return result;
}

uintptr_t route_dl_iterate_phdr(uintptr_t visit, uintptr_t argument, uintptr_t unused,
                                const uintptr_t *return_slot)
{
    (void)visit, (void)argument, (void)unused;
    thread_prepare();
    /* glibc walks the namespace of its caller. */
    bool in_our_namespace = !loads_used_namespaces || objects_at(*return_slot);
    return loader_locks.list && in_our_namespace ? (uintptr_t)iterate_and_record
                                                 : (uintptr_t)REAL(dl_iterate_phdr);
}
