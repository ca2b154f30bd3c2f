#include "hooks/loads.h"
#include "glibc/glibc_private.h"
#include "glibc/objects.h"
#include "glibc/real.h"
#include "loader/loader_locks.h"
#include "loader/scan.h"
#include "thread/order.h"

bool loads_used_namespaces;

static void hold_loader_lock(uintptr_t site)
{
    loader_locks_request(RESOURCE_LOADER_LOCK, site);
    if (loader_locks.load)
        thread_push(hold_of(RESOURCE_LOADER_LOCK, loader_locks.load, site));
}

static void enter(enum activity activity, uintptr_t stack, uintptr_t site, const char *name,
                  int flags)
{
    activity_begin(activity, stack, site, 0, flags, name);
    /* Only a load inside another activity can find constructors pending. */
    if (self.activities > 1)
        order_record_holds_of_load();
    hold_loader_lock(site);
    self.error_is_of_load = true;
}

static void leave(void)
{
    if (loader_locks.load)
        thread_release(loader_locks.load);
}

static void *dlopen_and_record(const char *name, int flags)
{
    enter(ACTIVITY_DLOPEN, STACK_POINTER, CALLER, name, flags);
    struct link_map *map = REAL(dlopen)(name, flags);
    loads_settle();
    if (map)
        scan_objects();
    leave();
    self.error_is_of_load = true;
    activity_end(ACTIVITY_DLOPEN, STACK_POINTER, map ? OUTCOME_SUCCEEDED : OUTCOME_FAILED,
                 objects_address_of(map));
    return map;
}

static bool has_returned(const struct pending_load *load)
{
    if (STACK_POINTER > (uintptr_t)load->return_slot)
        return true;
    if (mutex_depth(loader_locks.load, self.tid) > load->lock_depth)
        return false;
    /* The caller's next call has put another return address in its place. */
    uintptr_t place = machine_place_of_return((uintptr_t)load->return_slot, is_readable);
    return !safely_equals(place, load->return_address);
}

static void end_innermost_pending(void)
{
    struct pending_load load = self.pending[--self.pending_count];
    leave();
    uintptr_t opened = 0;
    enum outcome outcome = OUTCOME_UNKNOWN_EARLIER;
    if (scan_for_name(load.name_hash, &opened) && (opened || !loads_used_namespaces))
        outcome = opened ? OUTCOME_SUCCEEDED_EARLIER : OUTCOME_FAILED_EARLIER;
    self.activities -= self.activities > 0;
    RECORD(KIND_END, VALUES(load.activity, (uintptr_t)load.return_slot, outcome, opened));
}

static void end_returned_loads(void)
{
    while (self.pending_count && has_returned(&self.pending[self.pending_count - 1]))
        end_innermost_pending();
}

/* For a call that must return straight to its caller; a later hook finds out that it has. */
static void enter_pending(enum activity activity, const uintptr_t *return_slot, const char *name,
                          int flags)
{
    /* In a loop, the last call left the very same return address here. */
    while (self.pending_count && self.pending[self.pending_count - 1].return_slot <= return_slot)
        end_innermost_pending();
    enter(activity, (uintptr_t)return_slot, *return_slot, name, flags);
    if (self.pending_count == PENDING_LOADS) {
        leave();
        activity_end(activity, (uintptr_t)return_slot, OUTCOME_UNKNOWN, 0);
        return;
    }
    self.pending[self.pending_count] = (struct pending_load){
        return_slot, text_hash(text_file_name(name ? name : "")), (uint32_t)*return_slot,
        mutex_depth(loader_locks.load, self.tid), activity};
    record_ends_of_loads = end_returned_loads;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    self.pending_count++;
}

uintptr_t route_dlopen(const char *name, int flags, uintptr_t unused, const uintptr_t *return_slot)
{
    (void)unused;
    thread_prepare();
    if (!journal)
        return (uintptr_t)REAL(dlopen);
    /* The caller decides the search path, $ORIGIN and the namespace. Only when none of them
     * matters can the shim make the call itself. */
    bool same_from_anywhere = !name || (text_has(name, '/') && !text_has(name, '$'));
    if (same_from_anywhere && (!loads_used_namespaces || objects_at(*return_slot)))
        return (uintptr_t)dlopen_and_record;
    enter_pending(ACTIVITY_DLOPEN, return_slot, name, flags);
    return (uintptr_t)REAL(dlopen);
}

uintptr_t route_dlmopen(Lmid_t name_space, const char *name, int flags,
                        const uintptr_t *return_slot)
{
    thread_prepare();
    loads_used_namespaces |= name_space != LM_ID_BASE;
    if (journal)
        enter_pending(ACTIVITY_DLMOPEN, return_slot, name, flags);
    return (uintptr_t)REAL(dlmopen);
}

EXPORT int dlclose(void *handle)
{
    thread_prepare();
    if (!journal)
        return REAL(dlclose)(handle);
    loads_settle();
    activity_begin(ACTIVITY_DLCLOSE, STACK_POINTER, CALLER, objects_address_of(handle), 0, NULL);
    hold_loader_lock(CALLER);
    int result = REAL(dlclose)(handle);
    loads_settle();
    leave();
    self.error_is_of_load = false;
    activity_end(ACTIVITY_DLCLOSE, STACK_POINTER, result ? OUTCOME_FAILED : OUTCOME_SUCCEEDED, 0);
    scan_objects();
    return result;
}

EXPORT char *dlerror(void)
{
    loads_settle();
    char *message = REAL_EXISTS(dlerror) ? real.dlerror() : NULL;
    if (message && self.error_is_of_load)
        RECORD(KIND_LOAD_ERROR, TEXTS(message));
    self.error_is_of_load = false;
    return message;
}
