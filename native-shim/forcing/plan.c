#include "plan.h"
#include "glibc/objects.h"
#include "thread/startup.h"
#include <fcntl.h>

enum { JAVA_SITES = 1 << 20, JAVA_ID_BIT = 62, UNKNOWN_KEY = 1, FIRST_LINEAGE = 1 };

struct plan plan;
char plan_folder[PATH_BYTES];

static uint32_t java_keys[JAVA_SITES];
static bool is_created[PARTY_LIMIT];
static __thread struct {
    uint64_t lineage, children;
} family __attribute__((tls_model("initial-exec")));

/* Of letters and digits alone, so that no encoding matters, and of at most three fields. */
static uint32_t key_of_name(const char *name)
{
    uint32_t key = 0;
    for (int fields = 0; *name && (fields += *name == ';') < 3; name++)
        if ((*name >= '0' && *name <= '9') || ((*name | ' ') >= 'a' && (*name | ' ') <= 'z'))
            key = 31 * key + *name;
    return key | 1U << 31;
}

/* An object goes by its size, since its file's name may be made anew in each run. */
static uint64_t key_of(uintptr_t address)
{
    if (address < JAVA_SITES)
        return java_keys[address];
    if (address >> JAVA_ID_BIT)
        return address >> 32;
    const struct object *object = objects_at(address);
    return object ? (object->end - object->start) << 32 ^ (address - object->base) : UNKNOWN_KEY;
}

bool plan_fits(const struct claim *claim, struct hold hold)
{
    return claim->resource == hold_resource(hold) &&
           (!claim->site || claim->site == key_of(hold_site(hold))) &&
           (!claim->lock || claim->lock == key_of(hold.address));
}

void forcing_site_named(uint64_t site, const char *name)
{
    if (site < JAVA_SITES)
        java_keys[site] = key_of_name(name);
}

static void note_created(uint64_t lineage)
{
    for (uint64_t i = 0; i < plan.party_count; i++)
        if (plan.parties[i].other_lineage == lineage)
            STORE(is_created[i], true);
}

uint64_t forcing_next_lineage(void)
{
    uint64_t child = mix(family.lineage, ++family.children << 32);
    note_created(child);
    return child;
}

void forcing_thread_began(uint64_t lineage)
{
    family.lineage = lineage;
}

bool plan_gates_this_thread(const struct party *party)
{
    return !party->lineage ||
           (party->lineage == family.lineage && LOAD(is_created[party - plan.parties]));
}

static void cut_last_part(char *path)
{
    char *name = (char *)text_file_name(path);
    name[name > path ? -1 : 0] = '\0';
}

void forcing_start(void)
{
    static char path[PATH_BYTES];
    text_append(plan_folder, plan_folder + sizeof plan_folder, journal_path);
    cut_last_part(plan_folder);
    cut_last_part(plan_folder);
    text_append(text_append(path, path + sizeof path, plan_folder), path + sizeof path, "/plan");
    long descriptor = SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    SYSCALL(read, descriptor, &plan, sizeof plan);
    SYSCALL(close, descriptor);
    if (plan.party_count > PARTY_LIMIT ||
        plan.program != key_of_name(text_file_name(startup_executable)))
        plan.party_count = 0;
    forcing_thread_began(FIRST_LINEAGE);
    note_created(FIRST_LINEAGE);
}
