/* The functions that the program would have called without the shim. */
#pragma once
#include "base/base.h"
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/time.h>
#include <unistd.h>

int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
typedef int main_function(int argc, char **argv, char **environment);
int __libc_start_main(main_function *main, int argc, char **argv, void *init, void *fini,
                      void *loader_fini, void *stack_end);
int __cxa_atexit(void (*handler)(void *), void *argument, void *library);
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                      void *library);
void *__tls_get_addr(const uintptr_t *module_and_offset);

/* clang-format off */
#define REAL_FUNCTIONS(X) \
    X(pthread_mutex_lock) X(pthread_mutex_unlock) X(__tls_get_addr) X(pthread_once) \
    X(pthread_mutex_trylock) X(pthread_mutex_timedlock) X(pthread_mutex_init) \
    X(pthread_mutex_destroy) X(pthread_rwlock_rdlock) X(pthread_rwlock_wrlock) \
    X(pthread_rwlock_tryrdlock) X(pthread_rwlock_trywrlock) X(pthread_rwlock_timedrdlock) \
    X(pthread_rwlock_timedwrlock) X(pthread_rwlock_unlock) X(pthread_rwlock_init) \
    X(pthread_rwlock_destroy) X(pthread_spin_lock) X(pthread_spin_trylock) \
    X(pthread_spin_unlock) X(pthread_cond_wait) X(pthread_cond_timedwait) \
    X(pthread_cond_signal) X(pthread_cond_broadcast) X(pthread_barrier_wait) X(sem_post) X(sem_wait) \
    X(pthread_create) X(pthread_join) X(pthread_key_create) X(pthread_getspecific) \
    X(pthread_setspecific) X(dlopen) X(dlmopen) X(dlclose) X(dlsym) X(dlerror) X(dladdr) \
    X(dladdr1) X(dl_iterate_phdr) X(__cxa_thread_atexit_impl) X(__cxa_atexit) \
    X(__register_atfork) X(getauxval) X(malloc) X(free) X(abort) X(exit) X(execve) X(execvpe) \
    X(fexecve) X(system) X(popen) X(sigaction) \
    X(__libc_start_main) \
    X(dlvsym) X(prctl) X(syscall) X(sched_yield) X(alarm) X(ualarm) X(setitimer) X(sem_init) \
    X(getrandom) X(sem_trywait) X(sem_timedwait) X(pthread_cond_init) X(pthread_cond_destroy)
/* clang-format on */

#define REAL_FIELD(name) __typeof__(&(name)) name; /* NOLINT(bugprone-macro-parentheses) */
extern struct real_functions {
    REAL_FUNCTIONS(REAL_FIELD)
} real;

/* Resolved on first use. Before glibc 2.34 a function may be absent, until libpthread or libdl is
 * loaded; calling it then returns ENOSYS. */
#define REAL(name)                 \
    (LIKELY(real.name) ? real.name \
                       : (__typeof__(real.name))real_resolve((uintptr_t *)&real.name, #name))
#define REAL_EXISTS(name) (REAL(name) == real.name)

/* Where glibc's versions of a function differ, a hook stands for one of them, and calls that one.
 * Its own name starts with versioned_. "@@" marks the version that dlsym gives. */
#define EXPORT_AS(hook, name_and_version) __asm__(".symver " #hook ", " name_and_version)
#define REAL_VERSION(name, version)                                              \
    ({                                                                           \
        static struct real_version next = {0, #name, version, 0};                \
        (__typeof__(&(name)))(next.address && next.generation == real_generation \
                                  ? next.address                                 \
                                  : real_resolve_version(&next));                \
    })

/* For a function that old glibcs lack. A reference that is weak, or to a library's own function of
 * that name, has no version, and so passes the shim by. */
#define EXPORT_SINCE(name, version)                 \
    EXPORT_AS(versioned_##name, #name "@" version); \
    EXPORT_AS(versioned_##name, #name "@GLIBC_2.34")
#define REAL_NEWEST(name) REAL_VERSION(name, NULL)

struct real_version {
    uintptr_t address;
    const char *name, *version; /* NULL for the default */
    unsigned generation;
};

/* The library that has redirected glibc's functions. Its lock functions try the lock first, and so
 * come back to the shim; the three here are where those tries would have gone. */
extern struct redirector {
    uintptr_t start, size;
    __typeof__(&pthread_mutex_trylock) pthread_mutex_trylock;
    __typeof__(&pthread_rwlock_tryrdlock) pthread_rwlock_tryrdlock, pthread_rwlock_trywrlock;
} redirector;

static inline bool real_is_redirector(uintptr_t code)
{
    return code - redirector.start < redirector.size;
}

/* Counts the times that the functions had to be found anew. */
extern unsigned real_generation;

uintptr_t real_resolve(uintptr_t *slot, const char *name);
uintptr_t real_resolve_version(struct real_version *function);
/* Finds the functions anew if a profiler has redirected them since. Call it after constructors. */
void real_notice_redirection(void);
/* Whether the program's calls of that function reach glibc's own code straight from the shim. */
bool real_is_direct(const char *name);
/* Given what dladdr found at an address: the function that a hook there stands for, or NULL. */
const void *real_behind(const void *address, const Dl_info *found);
/* The next definition after the shim's, or 0. */
uintptr_t real_find_next(const char *name);
/* glibc's own definition, past any interposer, or 0. */
uintptr_t real_find_in_glibc(const char *name);
const struct link_map *real_shim_map(void);
uintptr_t real_page_bytes(void);
