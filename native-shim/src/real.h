/* The functions that the program would have called without the shim. */
#pragma once
#include "base.h"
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
    X(fexecve) X(posix_spawn) X(posix_spawnp) X(system) X(popen) X(sigaction) \
    X(__libc_start_main) \
    X(dlvsym) X(prctl) X(syscall)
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

uintptr_t real_resolve(uintptr_t *slot, const char *name);
/* The next definition after the shim's, or 0. */
uintptr_t real_find_next(const char *name);
/* glibc's own definition, past any interposer, or 0. */
uintptr_t real_find_in_glibc(const char *name);
const struct link_map *real_shim_map(void);
