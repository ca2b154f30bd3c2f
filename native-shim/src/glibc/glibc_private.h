/* Every use of a glibc internal, each with the check that guards it. */
#pragma once
#include "base/base.h"
#include <link.h>
#include <pthread.h>

/* NULL where not found; glibc before 2.35 has no TLS lock. */
extern struct loader_locks {
    pthread_mutex_t *load, *list, *tls;
} loader_locks;

void glibc_find_loader_locks(void);
struct link_map *glibc_first_map(void);
char **glibc_environment(void);
uintptr_t glibc_loader_base(void);

/* The link map's private index of its dynamic section, or NULL if it is not where expected. */
const Elf64_Dyn **glibc_dynamic_index(struct link_map *map);
/* Whether the loader knows the object by a file name with this hash. */
bool glibc_has_name(struct link_map *map, uint64_t name_hash);

/* Whether the calling thread has yet to get its block of a module's thread-local storage.
 * The thread's vector of blocks has two words for each module, with the vector's length before it.
 * Compilers and debuggers rely on the same. */
static inline bool glibc_tls_is_missing(uintptr_t module)
{
    const uintptr_t *vector = machine_tls_vector();
    return module > vector[-2] || vector[2 * module] == 0 || vector[2 * module] == UINTPTR_MAX;
}

/* A descriptor's second word is a small offset into static TLS, or else points into the heap. */
static inline bool glibc_descriptor_is_dynamic(const uintptr_t *descriptor)
{
    return descriptor[1] >= 4 << 20;
}

/* These fields are in the public headers, and static initialisers freeze their places. */
static inline bool mutex_is_taken(const pthread_mutex_t *mutex)
{
    return __atomic_load_n(&mutex->__data.__lock, __ATOMIC_RELAXED);
}

static inline int mutex_owner(const pthread_mutex_t *mutex)
{
    return mutex ? __atomic_load_n(&mutex->__data.__owner, __ATOMIC_RELAXED) : 0;
}

static inline unsigned mutex_depth(const pthread_mutex_t *mutex, int tid)
{
    return mutex && mutex_owner(mutex) == tid ? mutex->__data.__count : 0;
}

/* Whether its owner may lock it again, or is told that it may not. */
static inline bool mutex_notices_relocking(const pthread_mutex_t *mutex)
{
    int type = mutex->__data.__kind & 3;
    return type == PTHREAD_MUTEX_RECURSIVE || type == PTHREAD_MUTEX_ERRORCHECK;
}

/* Not robust, priority-aware or shared between processes. */
static inline bool mutex_is_ordinary(const pthread_mutex_t *mutex)
{
    return !(mutex->__data.__kind & 0xf0);
}

static inline bool mutex_is_still_owned(uintptr_t mutex, int tid)
{
    return safely_equals(mutex + offsetof(pthread_mutex_t, __data.__owner), tid);
}

/* A once flag has had these two bits since NPTL began. libc++'s values, 1 and ~0, fit them. */
static inline bool once_is_done(const pthread_once_t *once)
{
    return LOAD(*once) & 2;
}

static inline bool once_is_running(const pthread_once_t *once)
{
    return (LOAD(*once) & 3) == 1;
}
