/* dlsym is no use here: it takes the loader lock, and erases a pending dlerror. */
#include "real.h"
#include "dynamic.h"
#include "glibc_private.h"
#include <errno.h>

struct real_functions real;

const struct link_map *real_shim_map(void)
{
    const struct link_map *map = glibc_first_map();
    while (map && map->l_ld != _DYNAMIC)
        map = map->l_next;
    return map;
}

static uintptr_t function_in(const struct link_map *map, const char *name)
{
    const Elf64_Sym *symbol = dynamic_symbol(map, name);
    if (!symbol)
        return 0;
    uintptr_t address = map->l_addr + symbol->st_value;
    return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? ((uintptr_t(*)(void))address)()
                                                           : address;
}

uintptr_t real_find_next(const char *name)
{
    const struct link_map *shim = real_shim_map();
    uintptr_t address = 0;
    for (const struct link_map *map = shim ? shim->l_next : NULL; map && !address;
         map = map->l_next)
        address = function_in(map, name);
    return address;
}

uintptr_t real_find_in_glibc(const char *name)
{
    for (const struct link_map *map = glibc_first_map(); map; map = map->l_next) {
        const char *file = text_file_name(map->l_name);
        if (text_after(file, "libc.so") || text_after(file, "libpthread.so") ||
            text_after(file, "ld-linux")) {
            uintptr_t address = function_in(map, name);
            if (address)
                return address;
        }
    }
    return 0;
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
