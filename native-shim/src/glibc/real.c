/* dlsym is no use here: it takes the loader lock, and erases a pending dlerror. */
#include "glibc/real.h"
#include "glibc/dynamic.h"
#include "glibc/glibc_private.h"
#include "glibc/objects.h"
#include <errno.h>

struct real_functions real;
unsigned real_generation;
struct redirector redirector;

const struct link_map *real_shim_map(void)
{
    const struct link_map *map = glibc_first_map();
    while (map && map->l_ld != _DYNAMIC)
        map = map->l_next;
    return map;
}

static uintptr_t function_in(const struct link_map *map, const char *name, const char *version)
{
    const Elf64_Sym *symbol = dynamic_version(map, name, version);
    if (!symbol)
        return 0;
    uintptr_t address = map->l_addr + symbol->st_value;
    return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? ((uintptr_t(*)(void))address)()
                                                           : address;
}

static uintptr_t find_next(const char *name, const char *version)
{
    const struct link_map *shim = real_shim_map();
    uintptr_t address = 0;
    for (const struct link_map *map = shim ? shim->l_next : NULL; map && !address;
         map = map->l_next)
        address = function_in(map, name, version);
    return address;
}

uintptr_t real_find_next(const char *name)
{
    return find_next(name, NULL);
}

static const struct link_map *glibc_with(const char *name)
{
    for (const struct link_map *map = glibc_first_map(); map; map = map->l_next) {
        const char *file = text_file_name(map->l_name);
        if ((text_after(file, "libc.so") || text_after(file, "libpthread.so") ||
             text_after(file, "ld-linux")) &&
            dynamic_symbol(map, name))
            return map;
    }
    return NULL;
}

uintptr_t real_find_in_glibc(const char *name)
{
    const struct link_map *map = glibc_with(name);
    return map ? function_in(map, name, NULL) : 0;
}

bool real_is_direct(const char *name)
{
    const struct link_map *map = glibc_with(name);
    uintptr_t next = real_find_next(name);
    return map && next >= map->l_addr && next < (uintptr_t)map->l_ld;
}

static long absent(void)
{
    return ENOSYS;
}

uintptr_t real_resolve(uintptr_t *slot, const char *name)
{
    /* A shim that the Java agent loaded late comes after glibc, and interposes nothing. */
    uintptr_t address = real_find_next(name);
    if (!address)
        address = real_find_in_glibc(name);
    STORE(*slot, address);
    return address ? address : (uintptr_t)absent;
}

uintptr_t real_resolve_version(struct real_version *function)
{
    uintptr_t address = find_next(function->name, function->version);
    STORE(function->address, address);
    STORE(function->generation, real_generation);
    return address ? address : (uintptr_t)absent;
}

uintptr_t real_page_bytes(void)
{
    static uintptr_t bytes;
    if (!bytes) {
        /* An interposer may not be ready for a call yet. */
        __typeof__(&getauxval) ask = (__typeof__(ask))real_find_in_glibc("getauxval");
        bytes = (ask ? ask : REAL(getauxval))(AT_PAGESZ);
    }
    return bytes;
}

static void find_plain_tries(void)
{
    const struct link_map *shim = real_shim_map();
    /* The program and the vDSO come before the first preload. */
    if (!shim || !shim->l_prev || !shim->l_prev->l_prev || !shim->l_prev->l_prev->l_prev)
        return;
#define FIND_PLAIN(name) redirector.name = (__typeof__(&(name)))real_find_next(#name)
    FIND_PLAIN(pthread_mutex_trylock);
    FIND_PLAIN(pthread_rwlock_tryrdlock);
    FIND_PLAIN(pthread_rwlock_trywrlock);
}

/* Nsight Systems does not interpose: as it starts, it rewrites glibc's symbol table. What the shim
 * had found before then would pass it by. */
void real_notice_redirection(void)
{
    static const char *const witnesses[] = {"dlopen", "pthread_create", "execve"};
    static const Elf64_Sym *symbols[COUNT(witnesses)];
    static uintptr_t last_sum;
    uintptr_t sum = 0;
    for (size_t i = 0; i < COUNT(witnesses); i++) {
        const struct link_map *map = last_sum ? NULL : glibc_with(witnesses[i]);
        symbols[i] = map ? dynamic_symbol(map, witnesses[i]) : symbols[i];
        sum += symbols[i] ? symbols[i]->st_value : 0;
    }
    if (!last_sum) {
        find_plain_tries();
    } else if (sum != last_sum) {
#define FIND_ANEW(name) \
    if (real.name)      \
        real_resolve((uintptr_t *)&real.name, #name);
        REAL_FUNCTIONS(FIND_ANEW)
        real_generation++;
        const struct object *object = objects_at(real_find_in_glibc("pthread_mutex_trylock"));
        if (object && redirector.pthread_mutex_trylock) {
            redirector.start = object->start;
            STORE(redirector.size, object->end - object->start);
        }
    }
    last_sum = sum;
}

const void *real_behind(const void *address, const Dl_info *found)
{
    bool is_hook = found->dli_saddr == address && found->dli_sname &&
                   (uintptr_t)found->dli_fbase == real_shim_map()->l_addr;
    return is_hook ? (const void *)real_find_next(found->dli_sname) : NULL;
}
