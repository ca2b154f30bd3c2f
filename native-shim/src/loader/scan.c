#include "loader/scan.h"
#include "glibc/dynamic.h"
#include "glibc/glibc_private.h"
#include "glibc/guards.h"
#include "glibc/libcxx.h"
#include "glibc/real.h"
#include "loader/constructors.h"
#include "loader/descriptors.h"
#include "loader/headers.h"
#include "loader/links.h"
#include "loader/loader_locks.h"
#include "runtimes/gil.h"
#include "runtimes/jvm.h"
#include "runtimes/python.h"
#include "runtimes/tools.h"
#include "thread/handover.h"
#include "thread/order.h"

enum { NEEDED_LIMIT = 96, FIXED_TEXTS = 3 };

static uint32_t scan_count;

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
    headers_measure(object, map, build_id);
    STORE(object->map, map);

    uint64_t traits = map == glibc_first_map() ? TRAIT_PROGRAM : 0;
    if (map != real_shim_map()) {
        traits |= tools_traits(map) |
                  (constructors_watch(slot, map, object->start) ? TRAIT_CONSTRUCTORS_WATCHED : 0);
        gil_look_in(map);
        python_look_in(map);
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
    /* Every process has these two, and should not pay for them. */
    bool is_glibc = text_after(texts[1], "ld-") || text_after(texts[1], "libc.so");
    const char *target = map->l_name[0] && map != real_shim_map() && !is_glibc && texts[0][0] == '/'
                             ? links_follow(texts[0])
                             : NULL;
    if (target)
        RECORD(KIND_LINK_TARGET, VALUES(object->start), TEXTS(target));
}

/* Searches on from the last match, since the list and the slots are mostly in one order. */
static struct object *find_known(const struct link_map *map, uint32_t *cursor)
{
    for (uint32_t tried = 0; tried < object_slots_used; tried++) {
        *cursor = *cursor + 1 < object_slots_used ? *cursor + 1 : 0;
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
        while (slot < object_slots_used && objects[slot].map)
            slot++;
        if (slot == OBJECT_SLOTS) {
            if (seen_first_time(OBJECT_SLOTS))
                RECORD(KIND_GAP, VALUES(LOSS_RECORDS),
                       TEXTS("a process has more than 4096 libraries; the rest were not recorded"));
            break;
        }
        objects[slot].dynamic = map->l_ld;
        objects[slot].last_seen = 0;
        announce(slot, map);
        if (slot == object_slots_used)
            STORE(object_slots_used, slot + 1);
    }
    /* Afterwards, so that every address that a slot can hold lies in a known object. */
    for (slot = 0; slot < object_slots_used; slot++)
        if (objects[slot].map && !objects[slot].last_seen) {
            tools_watch(&objects[slot]);
            libcxx_watch(&objects[slot]);
            descriptors_look_in(&objects[slot]);
        }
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
    for (uint32_t slot = 0; slot < object_slots_used; slot++) {
        if (objects[slot].map && objects[slot].last_seen != scan_count) {
            STORE(objects[slot].map, NULL);
            handover_expire_between(objects[slot].start, objects[slot].end);
            RECORD(KIND_OBJECT_UNLOADED, VALUES(objects[slot].start));
        }
    }
    if (grew) {
        add_unknown();
        loader_locks_note_mapping();
    }
}

static int (*try_lock)(pthread_mutex_t *), (*unlock)(pthread_mutex_t *);
static bool scanning;

/* Only ever tries, so that the shim cannot add a wait of its own to the program. */
static bool lock_list(void)
{
    if (!journal || sandboxed)
        return false;
    if (!LOAD(try_lock) && loader_locks.load) {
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

void scan_objects(void)
{
    if (lock_list()) {
        scan();
        unlock_list();
    }
}

bool scan_for_name(uint64_t name_hash, uintptr_t *address)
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
