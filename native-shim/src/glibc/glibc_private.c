#include "glibc/glibc_private.h"
#include "glibc/dynamic.h"

extern char **environ;
extern void *__libc_stack_end;

struct loader_locks loader_locks;

/* How struct link_map has gone on after its public part, from glibc 2.4 to 2.42. */
struct private_link_map {
    struct link_map public_part;
    struct link_map *real;
    long name_space;
    struct library_name {
        const char *name;
        struct library_name *next;
    } * names;
    const Elf64_Dyn *index[DT_INIT_ARRAYSZ + 1];
};

struct link_map *glibc_first_map(void)
{
    return _r_debug.r_map;
}

uintptr_t glibc_loader_base(void)
{
    return _r_debug.r_ldbase;
}

char **glibc_environment(void)
{
    if (environ)
        return environ;
    /* Before libc's own start-up, go by the kernel's layout: argc, argv, NULL, the environment. */
    char **start = __libc_stack_end;
    return start ? start + 1 + *(int *)start + 1 : NULL;
}

static bool looks_recursive(const pthread_mutex_t *mutex)
{
    return mutex->__data.__kind == PTHREAD_MUTEX_RECURSIVE && (unsigned)mutex->__data.__lock <= 2 &&
           !mutex->__data.__list.__prev && !mutex->__data.__list.__next;
}

/* They are the first adjacent recursive mutexes in _rtld_global. */
void glibc_find_loader_locks(void)
{
    for (struct link_map *map = glibc_first_map(); map; map = map->l_next) {
        const Elf64_Sym *global = dynamic_symbol(map, "_rtld_global");
        for (size_t at = 0; global && at + 3 * sizeof(pthread_mutex_t) <= global->st_size;
             at += 8) {
            pthread_mutex_t *locks = (pthread_mutex_t *)(map->l_addr + global->st_value + at);
            if (looks_recursive(locks) && looks_recursive(locks + 1)) {
                loader_locks = (struct loader_locks){locks, locks + 1,
                                                     looks_recursive(locks + 2) ? locks + 2 : NULL};
                return;
            }
        }
    }
}

const Elf64_Dyn **glibc_dynamic_index(struct link_map *map)
{
    const Elf64_Dyn **index = ((struct private_link_map *)map)->index;
    bool as_expected = index[DT_STRTAB] && index[DT_STRTAB] == dynamic_entry(map, DT_STRTAB) &&
                       index[DT_SYMTAB] == dynamic_entry(map, DT_SYMTAB);
    return as_expected ? index : NULL;
}

bool glibc_has_name(struct link_map *map, uint64_t name_hash)
{
    if (text_hash(text_file_name(map->l_name)) == name_hash)
        return true;
    if (!glibc_dynamic_index(map))
        return false;
    for (struct library_name *alias = ((struct private_link_map *)map)->names; alias;
         alias = alias->next)
        if (text_hash(text_file_name(alias->name)) == name_hash)
            return true;
    return false;
}
