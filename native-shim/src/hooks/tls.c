/* Two uses of thread-local storage that take a loader lock inside glibc. */
#include "glibc/glibc_private.h"
#include "glibc/objects.h"
#include "glibc/real.h"
#include "loader/loader_locks.h"
#include "thread/order.h"

/* For a TLS descriptor the loader makes the call, on behalf of the code that its frame returns to.
 */
static uintptr_t user_of_storage(uintptr_t site, const uintptr_t *descriptor_frame)
{
    const struct object *caller = descriptor_frame ? objects_at(site) : NULL;
    return caller && caller->base == glibc_loader_base() &&
                   is_readable((uintptr_t)&descriptor_frame[1])
               ? machine_unsigned(descriptor_frame[1])
               : site;
}

/* Old compilers call __tls_get_addr with a misaligned stack. */
static OUT_OF_LINE MACHINE_ALIGNS_STACK void *get_address_slowly(const uintptr_t *module_and_offset,
                                                                 uintptr_t site,
                                                                 const uintptr_t *descriptor_frame)
{
    /* Before glibc 2.35 this took the loader lock itself. */
    if (self.top > HOLDS_EMPTY && glibc_tls_is_missing(*module_and_offset))
        order_record_unblocked(
            loader_locks_request(loader_locks.tls ? RESOURCE_LOADER_TLS_LOCK : RESOURCE_LOADER_LOCK,
                                 user_of_storage(site, descriptor_frame)));
    return REAL(__tls_get_addr)(module_and_offset);
}

EXPORT void *__tls_get_addr(const uintptr_t *module_and_offset)
{
    if (LIKELY(!glibc_tls_is_missing(*module_and_offset) && real.__tls_get_addr))
        return real.__tls_get_addr(module_and_offset);
    return get_address_slowly(module_and_offset, CALLER, MACHINE_DESCRIPTOR_FRAME);
}

/* The rest stands in on glibc 2.17, where libstdc++ would now take our export for glibc's. */
struct thread_destructor {
    void (*run)(void *);
    void *object;
    struct thread_destructor *next;
};

static pthread_key_t destructors_key;

static void run_destructors(void *list)
{
    for (struct thread_destructor *first = list; first;
         first = REAL(pthread_getspecific)(destructors_key)) {
        REAL(pthread_setspecific)(destructors_key, first->next);
        first->run(first->object);
        REAL(free)(first);
    }
}

static void run_destructors_at_exit(void *unused)
{
    (void)unused;
    run_destructors(REAL(pthread_getspecific)(destructors_key));
}

static void create_destructors_key(void)
{
    REAL(pthread_key_create)(&destructors_key, run_destructors);
    REAL(__cxa_atexit)(run_destructors_at_exit, NULL, NULL);
}

static int add_destructor(void (*destructor)(void *), void *object)
{
    static pthread_once_t once;
    if (!REAL_EXISTS(pthread_key_create))
        return REAL(__cxa_atexit)(destructor, object, NULL);
    REAL(pthread_once)(&once, create_destructors_key);
    struct thread_destructor *added = REAL(malloc)(sizeof *added);
    if (!added)
        return -1;
    *added =
        (struct thread_destructor){destructor, object, REAL(pthread_getspecific)(destructors_key)};
    return REAL(pthread_setspecific)(destructors_key, added);
}

EXPORT int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library)
{
    if (!REAL_EXISTS(__cxa_thread_atexit_impl))
        return add_destructor(destructor, object);
    /* The caller is always the C++ runtime; the destructor says whose thread_local this is. */
    bool recorded = loader_locks_request(RESOURCE_LOADER_LOCK, (uintptr_t)destructor + 1);
    int result = real.__cxa_thread_atexit_impl(destructor, object, library);
    order_record_unblocked(recorded);
    return result;
}
