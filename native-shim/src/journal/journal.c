#include "journal/journal.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum {
    FULL_SIZE = JOURNAL_DATA_OFFSET + JOURNAL_CAPACITY,
    FIRST_VIEW = 1 << 20,
    VIEW_SLOTS = 16,
    GROWTH_LIMIT = 4 << 20,
    TEXT_LIMIT = 4096,
    RECORDS_BETWEEN_RETRIES = 256,
};

/* A size that the program has scribbled on must not lead a write past the end of the file. */
#define SEALED(size) \
    ((((uint64_t)(size) + 1) * JOURNAL_TAG_FACTOR & ~(uint64_t)UINT32_MAX) | (size))

struct journal_header *journal;
char journal_path[PATH_BYTES];
int (*journal_clock)(clockid_t, struct timespec *);

/* A mapping counts against the program's limits on locked memory and address space, so a longer
 * one is made only when the journal has grown. The older ones stay: a thread may be using them. */
static struct view {
    char *start;
    uint64_t size;
} views[VIEW_SLOTS], *current_view;
static uint32_t views_made;

static uint64_t limit_of(int resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    SYSCALL(getrlimit, resource, &limit);
    return limit.rlim_cur;
}

/* For file systems without fallocate. Appending never overwrites another process's records. */
static long append_zeros(long descriptor, uint64_t size)
{
    static char zeros[16 << 10];
    long result = SYSCALL(fcntl, descriptor, F_SETFL, O_APPEND);
    while (result >= 0 && (uint64_t)SYSCALL(lseek, descriptor, 0, SEEK_END) < size)
        result = SYSCALL(write, descriptor, zeros, sizeof zeros);
    return result < 0 ? result : SYSCALL(fcntl, descriptor, F_SETFL, 0);
}

/* Blocks are allocated up front: a write to a hole on a full disk would raise SIGBUS. */
static long allocate(long descriptor, uint64_t from, uint64_t size)
{
    if (size + GROWTH_LIMIT / 64 > limit_of(RLIMIT_FSIZE))
        return -EFBIG;    /* Passing the limit would raise SIGXFSZ. */
    long result = -EINTR; /* On tmpfs any signal, such as a profiler's, interrupts it. */
    for (int tries = 0; result == -EINTR && tries < 100; tries++)
        result = SYSCALL(fallocate, descriptor, 0, from, size - from);
    return result == -EOPNOTSUPP ? append_zeros(descriptor, size) : result;
}

long journal_create(int descriptor)
{
    static const struct journal_header empty = {.magic = JOURNAL_MAGIC,
                                                .version = JOURNAL_VERSION,
                                                .file_size = SEALED(JOURNAL_FIRST_SIZE)};
    long result = allocate(descriptor, 0, JOURNAL_FIRST_SIZE);
    if (result == 0)
        result = SYSCALL(pwrite64, descriptor, &empty, sizeof empty, 0);
    return result < 0 ? result : 0;
}

uint64_t journal_kernel(void)
{
    char id[40] = {0};
    long descriptor =
        SYSCALL(openat, AT_FDCWD, "/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return 0;
    long length = SYSCALL(read, descriptor, id, sizeof id - 1);
    SYSCALL(close, descriptor);
    return length > 0 ? text_hash(id) : 0;
}

bool journal_open(const char *path)
{
    long descriptor = SYSCALL(openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return false;

    long mapping = -1;
    if (SYSCALL(lseek, descriptor, 0, SEEK_END) >= JOURNAL_FIRST_SIZE)
        mapping = SYSCALL(mmap, 0, FIRST_VIEW, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    SYSCALL(close, descriptor);
    if (mapping < 0)
        return false;
    /* Read-ahead on a first touch would fill megabytes of page cache with zeros. */
    SYSCALL(madvise, mapping, FIRST_VIEW, MADV_RANDOM);
    struct journal_header *header = (struct journal_header *)mapping;
    if (header->magic != JOURNAL_MAGIC || header->version != JOURNAL_VERSION) {
        SYSCALL(munmap, mapping, FIRST_VIEW);
        return false;
    }
    text_append(journal_path, journal_path + sizeof journal_path, path);
    views[0] = (struct view){(char *)header, FIRST_VIEW};
    views_made = 1;
    current_view = views;
    STORE(journal, header);
    return true;
}

bool journal_abandon(const void *fault_address)
{
    bool is_ours = false;
    for (const struct view *view = views; view < views + VIEW_SLOTS; view++)
        is_ours |= (uintptr_t)fault_address - (uintptr_t)view->start < view->size;
    for (const struct view *view = views; is_ours && view < views + VIEW_SLOTS; view++)
        if (view->size &&
            SYSCALL(mmap, view->start, view->size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) < 0)
            return false;
    if (!is_ours)
        return false;
    STORE(journal->reserved, 1); /* No record starts at an odd position. */
    return true;
}

static uint64_t size_in(uint64_t sealed)
{
    return sealed == SEALED((uint32_t)sealed) ? (uint32_t)sealed : 0;
}

static bool grow_to_hold(uint64_t end)
{
    static uint32_t records_until_retry; /* A full disk must not cost three calls a record. */
    uint64_t sealed = LOAD(journal->file_size), size = size_in(sealed);
    if (end <= size)
        return true;
    uint32_t waiting = LOAD(records_until_retry);
    if (waiting) {
        STORE(records_until_retry, waiting - 1);
        return false;
    }
    uint64_t wanted = end + (end < GROWTH_LIMIT ? end : GROWTH_LIMIT);
    wanted = wanted < FULL_SIZE ? wanted : FULL_SIZE;
    long descriptor = SYSCALL(openat, AT_FDCWD, journal_path, O_RDWR | O_CLOEXEC | O_NOCTTY);
    long result = descriptor < 0 ? descriptor : allocate(descriptor, size, wanted);
    if (descriptor >= 0)
        SYSCALL(close, descriptor);
    STORE(records_until_retry, result == 0 ? 0 : RECORDS_BETWEEN_RETRIES);
    while (result == 0 && size_in(sealed) < wanted &&
           !__atomic_compare_exchange_n(&journal->file_size, &sealed, SEALED(wanted), false,
                                        __ATOMIC_RELEASE, __ATOMIC_ACQUIRE))
        ;
    return result == 0;
}

static long map_again(uint64_t size)
{
    /* This needs no right to open the file, which the process may have given up. */
    long mapping = SYSCALL(mremap, journal, 0, size, MREMAP_MAYMOVE);
    long descriptor =
        mapping < 0 ? SYSCALL(openat, AT_FDCWD, journal_path, O_RDWR | O_CLOEXEC | O_NOCTTY) : -1;
    if (descriptor >= 0) {
        mapping = SYSCALL(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        SYSCALL(close, descriptor);
    }
    return mapping;
}

/* The start of a mapping of the file that reaches `end`, or NULL. */
static char *view_up_to(uint64_t end)
{
    struct view *view = LOAD(current_view);
    if (LIKELY(end <= view->size))
        return view->start;
    uint64_t size = 4 * end < FULL_SIZE ? 4 * end : FULL_SIZE;
    /* Under a tight limit, the program needs the room more than we do. */
    if (LOAD(views_made) >= VIEW_SLOTS || limit_of(RLIMIT_AS) / 64 < size)
        return NULL;
    uint32_t slot = __atomic_fetch_add(&views_made, 1, __ATOMIC_RELAXED);
    long mapping = slot < VIEW_SLOTS ? map_again(size) : -1;
    if (mapping < 0)
        return NULL;
    views[slot] = (struct view){(char *)mapping, size};
    STORE(current_view, &views[slot]);
    return views[slot].start;
}

static uint64_t commit_word(uint64_t position, uint64_t bytes, enum event_kind kind)
{
    uint64_t tag = (position + 1) * JOURNAL_TAG_FACTOR >> COMMIT_TAG_SHIFT;
    return tag << COMMIT_TAG_SHIFT | bytes / 8 << COMMIT_LENGTH_SHIFT | kind;
}

static struct journal_record *reserve(uint64_t bytes, uint64_t backlog_limit, uint64_t *position)
{
    for (;;) {
        /* In this order, so that the backlog is never negative. */
        uint64_t consumed = LOAD(journal->consumed);
        uint64_t start = LOAD(journal->reserved);
        uint64_t to_wrap = JOURNAL_CAPACITY - start % JOURNAL_CAPACITY;
        uint64_t taken = bytes < to_wrap ? bytes : to_wrap;
        uint64_t end = JOURNAL_DATA_OFFSET + start % JOURNAL_CAPACITY + taken;
        if (start % 8 || start + taken - consumed > backlog_limit || !grow_to_hold(end))
            return NULL;
        char *view = view_up_to(end);
        if (!view)
            return NULL;
        struct journal_record *record = (struct journal_record *)(view + end - taken);
        /* The page fault comes now. Room that is taken and not yet marked looks like damage if the
         * process is killed there. */
        __atomic_fetch_or(&record->commit, 0, __ATOMIC_RELAXED);
        if (!__atomic_compare_exchange_n(&journal->reserved, &start, start + taken, false,
                                         __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
            continue;
        STORE(record->commit,
              commit_word(start, taken, taken == bytes ? KIND_UNFINISHED : KIND_PADDING));
        if (taken == bytes) {
            *position = start;
            return record;
        }
    }
}

bool journal_clock_traps;

struct timespec journal_now(clockid_t clock)
{
    struct timespec now = {0, 0};
    if (!journal_clock || LOAD(journal_clock_traps) || journal_clock(clock, &now) != 0)
        SYSCALL(clock_gettime, clock, &now);
    return now;
}

static size_t stored_length(const char *text)
{
    size_t length = text_length(text);
    return length < TEXT_LIMIT ? length : TEXT_LIMIT;
}

static void write_texts(char *at, const char *limit, const struct event *event)
{
    /* Bounded, because another thread may have changed a text since it was measured. */
    for (size_t i = 0; i < event->text_count && at < limit; i++)
        at = text_append(at, limit - at > TEXT_LIMIT ? at + TEXT_LIMIT + 1 : limit,
                         event->texts[i]) +
             1;
}

/* Finding a hang needs none of these. */
static bool is_expendable(enum event_kind kind)
{
    return kind == KIND_REQUEST || kind == KIND_SYMBOL_LOOKUP ||
           (kind >= KIND_TURN && kind <= KIND_LOCK_MADE);
}

void journal_append(int pid, int tid, const struct event *event)
{
    if (!journal || sandboxed)
        return;
    uint64_t text_bytes = 0;
    for (size_t i = 0; i < event->text_count; i++)
        text_bytes += stored_length(event->texts[i]) + 1;
    uint64_t words = sizeof(struct journal_record) / 8 + event->value_count + (text_bytes + 7) / 8;
    bool expendable = is_expendable(event->kind);
    uint64_t position = 0;
    uint64_t backlog_limit = expendable ? JOURNAL_CAPACITY / 2 : JOURNAL_CAPACITY;
    struct journal_record *record =
        words * 8 > JOURNAL_RECORD_LIMIT ? NULL : reserve(words * 8, backlog_limit, &position);
    if (!record) {
        __atomic_fetch_add(expendable ? &journal->lost_requests : &journal->lost_records, 1,
                           __ATOMIC_RELAXED);
        return;
    }

    struct timespec now = journal_now(CLOCK_MONOTONIC);
    record->time = now.tv_sec * 1000000000 + now.tv_nsec;
    record->pid = pid;
    record->tid = tid;
    record->value_count = event->value_count;
    record->text_bytes = text_bytes;
    for (size_t i = 0; i < event->value_count; i++)
        record->values[i] = event->values[i];
    char *texts = (char *)(record->values + event->value_count);
    write_texts(texts, texts + text_bytes, event);

    uint64_t checksum = event->kind;
    for (uint64_t i = 1; i < words; i++) {
        checksum = (checksum + ((const uint64_t *)record)[i]) * JOURNAL_TAG_FACTOR;
        checksum ^= checksum >> 32; /* Or two changed top bits would cancel. */
    }
    checksum >>= 64 - (COMMIT_TAG_SHIFT - COMMIT_CHECKSUM_SHIFT);
    STORE(record->commit,
          commit_word(position, words * 8, event->kind) | checksum << COMMIT_CHECKSUM_SHIFT);
}

void journal_admit_watcher(void)
{
    if (journal && journal->ptracer)
        SYSCALL(prctl, PR_SET_PTRACER, journal->ptracer);
}
