#include "loader/loader_locks.h"
#include "glibc/glibc_private.h"
#include "thread/order.h"

bool loader_locks_request(enum resource lock, uintptr_t site)
{
    thread_prepare();
    loads_settle();
    const pthread_mutex_t *mutex = lock == RESOURCE_LOADER_LOCK        ? loader_locks.load
                                   : lock == RESOURCE_LOADER_LIST_LOCK ? loader_locks.list
                                                                       : loader_locks.tls;
    int owner = mutex_owner(mutex);
    if (!mutex || owner == self.tid)
        return false;
    struct hold wanted = hold_of(lock, mutex, site);
    order_request(wanted);
    return owner && order_record_contended(wanted, owner);
}

void loader_locks_note_mapping(void)
{
    uint32_t slot = loader_locks.load ? thread_find((uintptr_t)loader_locks.load) : 0;
    if (!slot) {
        /* Beside the scan's own hold, this is one of glibc's loads, for iconv, NSS or unwinding. */
        if (mutex_depth(loader_locks.load, self.tid) == 2)
            order_request_made(hold_of(RESOURCE_LOADER_LOCK, loader_locks.load, 0));
        return;
    }
    uintptr_t site = hold_site(self.holds[slot]);
    order_request_made(hold_of(RESOURCE_LOADER_LIST_LOCK, loader_locks.list, site));
    if (loader_locks.tls)
        order_request_made(hold_of(RESOURCE_LOADER_TLS_LOCK, loader_locks.tls, site));
}
