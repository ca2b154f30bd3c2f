#include "thread/callers.h"
#include "glibc/handle.h"
#include "glibc/objects.h"
#include <sys/uio.h>

enum {
    STACK_WORDS = 4096,
    WORD_LIMIT = 320,
    FIXED_VALUES = 5,
    INDEX_SHIFT = 48, /* a kept word has its place on the stack above it */
    ROOMS = 4,
    SITE_SLOTS = 1024,
    STACKS_PER_SITE = 64,
    STACKS_PER_PROCESS = 4096,
    REGION_SHIFT = 20,
    REGION_BITS = 1 << 16,
};

void (*callers_add_script)(void *room, size_t bytes);

/* Not on the stack, which may be small. */
static struct room {
    bool taken;
    uint64_t values[FIXED_VALUES + STACK_WORDS];
} rooms[ROOMS];

/* The parts of memory that have had an object, so that most words need no search. */
static uint8_t regions[REGION_BITS / 8];
static uintptr_t marked_ends[OBJECT_SLOTS];

bool callers_have_budget(uint64_t sites)
{
    static uint8_t at_site[SITE_SLOTS];
    static uint32_t in_process;
    if (in_process >= STACKS_PER_PROCESS || at_site[sites % SITE_SLOTS] >= STACKS_PER_SITE)
        return false;
    in_process++;
    at_site[sites % SITE_SLOTS]++;
    return true;
}

static void mark_new_objects(void)
{
    for (uint32_t slot = 0; slot < LOAD(object_slots_used); slot++) {
        const struct object *object = &objects[slot];
        if (!LOAD(object->map) || marked_ends[slot] == object->end)
            continue;
        uintptr_t first = object->start >> REGION_SHIFT, last = object->end >> REGION_SHIFT;
        for (uintptr_t at = first; at <= last && at - first < REGION_BITS; at++)
            __atomic_fetch_or(&regions[at % REGION_BITS / 8], 1 << at % 8, __ATOMIC_RELAXED);
        marked_ends[slot] = object->end;
    }
}

static bool is_in_object(uint64_t word)
{
    uintptr_t region = word >> REGION_SHIFT;
    return word >> INDEX_SHIFT == 0 && word >= LEAST_PAGE_BYTES &&
           regions[region % REGION_BITS / 8] >> region % 8 & 1 && objects_at(word);
}

/* The kernel makes the copy. It stops where the memory ends, and a checker of uninitialised
 * memory sees no read. */
static size_t copy_stack(uintptr_t stack, uint64_t *into)
{
    size_t bytes = STACK_WORDS * sizeof *into, below_thread = handle_of_this_thread() - stack;
    struct iovec local = {into, below_thread < bytes ? below_thread : bytes};
    struct iovec remote = {(void *)stack, local.iov_len};
    long copied = SYSCALL(process_vm_readv, self.tid, &local, 1, &remote, 1, 0);
    return copied > 0 ? copied / sizeof *into : 0;
}

/* Only words that an unwinder needs, so that none of the program's data reaches the log. */
static void record_words(struct machine_caller caller, uint64_t *values)
{
    uint64_t *words = values + FIXED_VALUES;
    size_t copied = copy_stack(caller.stack, words), kept = 0;
    mark_new_objects();
    for (size_t i = 0; i < copied && kept < WORD_LIMIT; i++) {
        uint64_t word = machine_unsigned(words[i]);
        if (word - caller.stack < STACK_WORDS * sizeof *words || is_in_object(word))
            words[kept++] = i << INDEX_SHIFT | word;
    }
    values[0] = caller.return_address;
    values[1] = caller.stack;
    values[2] = caller.frame - caller.stack < STACK_WORDS * sizeof *words ? caller.frame : 0;
    values[3] = self.constructor;
    values[4] = kept;
    journal_append(
        self.pid, self.tid,
        &(struct event){KIND_NATIVE_CALLERS, .values = values, .value_count = FIXED_VALUES + kept});
}

OUT_OF_LINE void callers_record(void)
{
    for (struct room *room = rooms; room < rooms + ROOMS; room++) {
        if (__atomic_exchange_n(&room->taken, true, __ATOMIC_ACQUIRE))
            continue;
        record_words(THIS_CALL, room->values);
        if (callers_add_script)
            callers_add_script(room->values, sizeof room->values);
        STORE(room->taken, false);
        return;
    }
}
