/* A preloaded profiler that works as Nsight Systems does: it uses glibc while it starts, and then
 * points glibc's symbols at its own functions. Its lock function tries the lock first. */
#include "scenario.h"
#include <link.h>

static __typeof__(&pthread_create) real_create;
static __typeof__(&pthread_mutex_lock) real_lock, real_try;
static atomic_int threads, tries;

static int create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                  void *argument)
{
    threads++;
    return real_create(thread, attributes, routine, argument);
}

static int lock(pthread_mutex_t *mutex)
{
    return pthread_mutex_trylock(mutex) == 0 ? 0 : real_lock(mutex);
}

static int try(pthread_mutex_t *mutex)
{
    tries++;
    return real_try(mutex);
}

static void *redirect(const char *name, void *replacement)
{
    struct link_map *map = dlopen("libc.so.6", RTLD_NOW);
    void *original = dlsym(map, name);
    Elf64_Sym *symbols = NULL;
    char *names = NULL;
    for (const Elf64_Dyn *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
        symbols = entry->d_tag == DT_SYMTAB ? (Elf64_Sym *)entry->d_un.d_ptr : symbols;
        names = entry->d_tag == DT_STRTAB ? (char *)entry->d_un.d_ptr : names;
    }
    /* The names follow the symbols. */
    mprotect((void *)map->l_addr, (uintptr_t)names - map->l_addr, PROT_READ | PROT_WRITE);
    for (Elf64_Sym *symbol = symbols; symbol && (char *)symbol < names; symbol++)
        if (strcmp(names + symbol->st_name, name) == 0)
            symbol->st_value = (uintptr_t)replacement - map->l_addr;
    return original;
}

static void *nothing(void *unused)
{
    return unused;
}

__attribute__((constructor)) static void start(void)
{
    pthread_join(spawn(nothing, NULL), NULL);
    real_create = redirect("pthread_create", create);
    real_lock = redirect("pthread_mutex_lock", lock);
    real_try = redirect("pthread_mutex_trylock", try);
}

__attribute__((destructor)) static void report(void)
{
    printf("threads %d, tries %d\n", threads, tries);
}
