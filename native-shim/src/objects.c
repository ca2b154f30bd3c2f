#include "objects.h"
#include "constructors.h"
#include "dynamic.h"
#include "gil.h"
#include "glibc_private.h"
#include "hooks_once.h"
#include "jvm.h"
#include "loads.h"
#include "order.h"
#include "real.h"
#include "startup.h"
#include "tools.h"
#include "x86_64/thunks.h"

enum { OBJECT_SLOTS = CONSTRUCTOR_THUNKS, NEEDED_LIMIT = 96, BUILD_ID_BYTES = 32, FIXED_TEXTS = 3 };

/* Changed only under the loader lock. A slot keeps its place, and can be read without it. */
static struct object objects[OBJECT_SLOTS];
static uint32_t slots_used, scan_count;

const struct object *objects_at(uintptr_t address)
{
    for (uint32_t slot = 0; slot < LOAD(slots_used); slot++)
        if (LOAD(objects[slot].map) && address >= objects[slot].start &&
            address < objects[slot].end)
            return &objects[slot];
    return NULL;
}

uintptr_t objects_address_of(const void *handle)
{
    for (uint32_t slot = 0; handle && slot < LOAD(slots_used); slot++)
        if (LOAD(objects[slot].map) == handle)
            return objects[slot].start;
    return 0;
}

/* It is at the base, or, in an object linked for a fixed address, just before the first table. */
static uintptr_t find_elf_header(const struct link_map *map)
{
    static const uint32_t magic = 0x464c457f; /* "\177ELF" */
    if (map->l_addr && safely_equals(map->l_addr, magic))
        return map->l_addr;
    const void *hashes = dynamic_table(map, DT_GNU_HASH);
    uintptr_t page =
        (uintptr_t)(hashes ? hashes : dynamic_table(map, DT_HASH)) & -(uintptr_t)PAGE_BYTES;
    return safely_equals(page, magic) ? page : 0;
}

static const Elf64_Phdr *program_headers(const struct link_map *map, size_t *count)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)find_elf_header(map);
    if (header) {
        const Elf64_Phdr *first = (const Elf64_Phdr *)((uintptr_t)header + header->e_phoff);
        *count = header->e_phnum;
        bool in_first_page = header->e_phoff + *count * sizeof *first <= PAGE_BYTES;
        return in_first_page || (is_readable((uintptr_t)first) &&
                                 is_readable((uintptr_t)(first + *count) - 1))
                   ? first
                   : NULL;
    }
    if (map != glibc_first_map())
        return NULL;
    *count = REAL(getauxval)(AT_PHNUM);
    return (const Elf64_Phdr *)REAL(getauxval)(AT_PHDR);
}

static void read_build_id(uintptr_t notes, size_t size, char *hex)
{
    for (uintptr_t at = notes; at + sizeof(Elf64_Nhdr) <= notes + size;) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)at;
        const uint8_t *content = (const uint8_t *)(note + 1) + (note->n_namesz + 3UL) / 4 * 4;
        at = (uintptr_t)content + (note->n_descsz + 3UL) / 4 * 4;
        if (note->n_type != NT_GNU_BUILD_ID || note->n_namesz != 4 ||
            note->n_descsz > BUILD_ID_BYTES || at > notes + size)
            continue;
        for (size_t i = 0; i < note->n_descsz; i++) {
            *hex++ = "0123456789abcdef"[content[i] >> 4];
            *hex++ = "0123456789abcdef"[content[i] & 15];
        }
        *hex = '\0';
        return;
    }
}

static void measure(struct object *object, const struct link_map *map, char *build_id)
{
    size_t count = 0;
    const Elf64_Phdr *headers = program_headers(map, &count);
    uintptr_t start = (uintptr_t)map->l_ld, end = start + 1;
    object->relro_start = object->relro_end = 0;
    bool belongs = false;
    for (size_t i = 0; headers && i < count; i++)
        belongs |= headers[i].p_type == PT_DYNAMIC && map->l_addr + headers[i].p_vaddr == start;
    for (size_t i = 0; belongs && i < count; i++) {
        uintptr_t from = map->l_addr + headers[i].p_vaddr, to = from + headers[i].p_memsz;
        if (headers[i].p_type == PT_LOAD) {
            start = from < start ? from : start;
            end = to > end ? to : end;
        } else if (headers[i].p_type == PT_GNU_RELRO) {
            object->relro_start = from & -(uintptr_t)PAGE_BYTES;
            object->relro_end = to & -(uintptr_t)PAGE_BYTES;
        } else if (headers[i].p_type == PT_NOTE && is_readable(from) && is_readable(to - 1)) {
            read_build_id(from, headers[i].p_memsz, build_id);
        }
    }
    object->base = map->l_addr;
    object->start = start;
    object->end = end;
    const Elf64_Dyn *fini = belongs ? dynamic_entry(map, DT_FINI) : NULL;
    object->fini = fini ? map->l_addr + fini->d_un.d_ptr : 0;
}

static const char *absolute_path(const struct link_map *map)
{
    static char path[PATH_BYTES];
    if (map == glibc_first_map())
        return startup_executable;
    if (map->l_name[0] == '/' || !text_has(map->l_name, '/') ||
        SYSCALL(getcwd, path, sizeof path) <= 0)
        return map->l_name;
    char *limit = path + sizeof path;
    const char *relative = text_after(map->l_name, "./");
    text_append(text_append(path + text_length(path), limit, "/"), limit,
                relative ? relative : map->l_name);
    return path;
}

static OUT_OF_LINE void announce(uint32_t slot, struct link_map *map)
{
    static const char *texts[FIXED_TEXTS + NEEDED_LIMIT];
    char build_id[2 * BUILD_ID_BYTES + 1];
    build_id[0] = '\0';
    struct object *object = &objects[slot];
    measure(object, map, build_id);
    STORE(object->map, map);

    uint64_t traits = map == glibc_first_map() ? TRAIT_PROGRAM : 0;
    if (map != real_shim_map()) {
        traits |= tools_traits(map) |
                  (constructors_watch(slot, map, object->start) ? TRAIT_CONSTRUCTORS_WATCHED : 0);
        gil_look_in(map);
        jvm_look_in(object);
        guards_look_in(map, false);
    }
    const char *names = dynamic_table(map, DT_STRTAB);
    size_t count = FIXED_TEXTS;
    texts[0] = absolute_path(map);
    texts[1] = "";
    texts[2] = build_id;
    for (const Elf64_Dyn *entry = map->l_ld; names && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_SONAME)
            texts[1] = names + entry->d_un.d_val;
        else if (entry->d_tag == DT_NEEDED && count < COUNT(texts))
            texts[count++] = names + entry->d_un.d_val;
    }
    RECORD(KIND_OBJECT_LOADED,
           VALUES(object->base, object->start, object->end, traits, count - FIXED_TEXTS),
           .texts = texts, .text_count = count);
}

/* Searches on from the last match, since the list and the slots are mostly in one order. */
static struct object *find_known(const struct link_map *map, uint32_t *cursor)
{
    for (uint32_t tried = 0; tried < slots_used; tried++) {
        *cursor = *cursor + 1 < slots_used ? *cursor + 1 : 0;
        struct object *object = &objects[*cursor];
        if (object->map == map && object->base == map->l_addr && object->dynamic == map->l_ld)
            return object;
    }
    return NULL;
}

static void add_unknown(void)
{
    uint32_t cursor = 0, slot = 0;
    for (struct link_map *map = glibc_first_map(); map; map = map->l_next) {
        if (!map->l_ld || find_known(map, &cursor))
            continue;
        while (slot < slots_used && objects[slot].map)
            slot++;
        if (slot == OBJECT_SLOTS) {
            if (order_first_time(OBJECT_SLOTS))
                RECORD(KIND_GAP, VALUES(LOSS_RECORDS),
                       TEXTS("a process has more than 4096 libraries; the rest were not recorded"));
            break;
        }
        objects[slot].dynamic = map->l_ld;
        objects[slot].last_seen = 0;
        announce(slot, map);
        if (slot == slots_used)
            STORE(slots_used, slot + 1);
    }
    /* Afterwards, so that every address that a slot can hold lies in a known object. */
    for (slot = 0; slot < slots_used; slot++)
        if (objects[slot].map && !objects[slot].last_seen)
            tools_watch(&objects[slot]);
}

static void scan(void)
{
    uint32_t cursor = 0;
    bool grew = false;
    scan_count++;
    for (struct link_map *map = glibc_first_map(); map; map = map->l_next) {
        struct object *known = find_known(map, &cursor);
        if (known)
            known->last_seen = scan_count;
        grew |= !known && map->l_ld;
    }
    for (uint32_t slot = 0; slot < slots_used; slot++) {
        if (objects[slot].map && objects[slot].last_seen != scan_count) {
            STORE(objects[slot].map, NULL);
            RECORD(KIND_OBJECT_UNLOADED, VALUES(objects[slot].start));
        }
    }
    if (grew) {
        add_unknown();
        loads_mapped_objects();
    }
}

static int (*try_lock)(pthread_mutex_t *), (*unlock)(pthread_mutex_t *);
static bool scanning;

/* Only ever tries, so that the shim cannot add a wait of its own to the program. */
static bool lock_list(void)
{
    if (!journal || sandboxed)
        return false;
    if (!try_lock && loader_locks.load) {
        unlock = (__typeof__(unlock))real_find_in_glibc("pthread_mutex_unlock");
        STORE(try_lock, (__typeof__(try_lock))real_find_in_glibc("pthread_mutex_trylock"));
    }
    if (try_lock ? try_lock(loader_locks.load) != 0 : process_has_threads)
        return false;
    if (!scanning)
        return scanning = true;
    if (try_lock) /* A signal handler, or a hook that the scan reached. */
        unlock(loader_locks.load);
    return false;
}

static void unlock_list(void)
{
    scanning = false;
    if (try_lock)
        unlock(loader_locks.load);
}

void objects_scan(void)
{
    if (lock_list()) {
        scan();
        unlock_list();
    }
}

bool objects_find_name(uint64_t name_hash, uintptr_t *address)
{
    if (!lock_list())
        return false;
    scan();
    struct link_map *map = glibc_first_map();
    while (map && !glibc_has_name(map, name_hash))
        map = map->l_next;
    *address = objects_address_of(map);
    unlock_list();
    return true;
}
