#include "thread/order.h"
#include "glibc/glibc_private.h"
#include "glibc/guards.h"
#include "thread/timers.h"

enum {
    SEEN_SLOTS = 1 << 15,
    LOCK_SLOTS = 1 << 14,
    SITE_SLOTS = 1 << 10,
    PROBES = 4,
    REQUESTS_PER_SITE = 4096,
    CONTENDED_PER_THREAD = 256,
    FIXED_VALUES = 2 + HOLD_VALUES,
};

/* These tables are caches. Threads race on them freely: the worst outcome is a repeated record. */
static uint64_t seen[SEEN_SLOTS];
static uint16_t site_requests[SITE_SLOTS];
static uint8_t ever_renewed[LOCK_SLOTS];
static struct known_lock {
    uintptr_t address;
    uint64_t generation;
} locks[LOCK_SLOTS];
static uint64_t last_generation;

bool order_first_time(uint64_t key)
{
    uint64_t *group = &seen[key % SEEN_SLOTS & ~(uint64_t)(PROBES - 1)];
    int slot = 0;
    for (; slot < PROBES && group[slot]; slot++)
        if (group[slot] == key)
            return false;
    group[slot < PROBES ? (uint64_t)slot : (key >> 32) % PROBES] = key;
    return true;
}

void order_renew(const void *address)
{
    if (!journal)
        return;
    uint64_t hash = mix(0, (uintptr_t)address);
    ever_renewed[hash % LOCK_SLOTS] |= 1 << (hash >> 61);
    if (process_has_threads && locks[hash % LOCK_SLOTS].address == (uintptr_t)address)
        locks[hash % LOCK_SLOTS].address = 0;
}

/* Zero for a lock that never went through an init function, such as a std::mutex. A lock that
 * loses its slot gets a new number, which can hide a cycle but not invent one. */
static uint64_t generation_of(struct hold hold)
{
    uint64_t hash = mix(0, hold.address);
    if (hold_resource(hold) > RESOURCE_WRITE_LOCK ||
        !(ever_renewed[hash % LOCK_SLOTS] >> (hash >> 61) & 1))
        return 0;
    struct known_lock *lock = &locks[hash % LOCK_SLOTS];
    if (LOAD(lock->address) != hold.address) {
        lock->generation = __atomic_add_fetch(&last_generation, 1, __ATOMIC_RELAXED);
        STORE(lock->address, hold.address);
    }
    return lock->generation;
}

uint64_t *order_put_hold(uint64_t *at, struct hold hold)
{
    *at++ = hold_resource(hold);
    *at++ = hold.address;
    *at++ = generation_of(hold);
    *at++ = hold_site(hold);
    return at;
}

/* A release can pass unseen: by DEEPBIND code, a condition wait, an exception or longjmp. */
static bool is_still_held(struct hold hold)
{
    switch (hold_resource(hold)) {
    case RESOURCE_MUTEX:
        return mutex_is_still_owned(hold.address, self.tid);
    case RESOURCE_LOADER_LOCK:
    case RESOURCE_LOADER_LIST_LOCK:
        return mutex_owner((const pthread_mutex_t *)hold.address) == self.tid;
    case RESOURCE_ONCE:
        return is_readable(hold.address) && once_is_running((const pthread_once_t *)hold.address);
    default:
        return true;
    }
}

/* Once a static is initialised the compiler's inline check hides every later use, so a guard can
 * only be part of a known order while another thread waits for it. */
static bool is_lone_guard(struct hold hold)
{
    return hold_resource(hold) == RESOURCE_GUARD &&
           !guard_has_waiters((const uint32_t *)hold.address);
}

uint64_t *order_put_held(uint64_t *list, bool with_lone_guards)
{
    uint64_t *at = list + 1;
    uintptr_t load_site = 0;
    for (uint32_t slot = HOLDS_EMPTY + 1; slot <= self.top; slot++) {
        struct hold hold = self.holds[slot];
        if (is_still_held(hold)) {
            if (with_lone_guards || !is_lone_guard(hold))
                at = order_put_hold(at, hold);
            if (hold_resource(hold) == RESOURCE_LOADER_LOCK)
                load_site = hold_site(hold);
        } else if (hold_resource(hold) != RESOURCE_LOADER_LOCK) {
            thread_remove(slot--);
        }
    }
    /* A load takes these two only for a while, and calls the allocator meanwhile. */
    if (mutex_owner(loader_locks.tls) == self.tid)
        at = order_put_hold(at, hold_of(RESOURCE_LOADER_TLS_LOCK, loader_locks.tls, load_site));
    if (mutex_owner(loader_locks.list) == self.tid && !thread_find((uintptr_t)loader_locks.list))
        at = order_put_hold(at, hold_of(RESOURCE_LOADER_LIST_LOCK, loader_locks.list, load_site));
    *list = (at - list - 1) / HOLD_VALUES;
    return at;
}

static OUT_OF_LINE void record_with_holds(enum event_kind kind, uint64_t first, struct hold wanted)
{
    uint64_t values[FIXED_VALUES + HOLD_SLOTS * HOLD_VALUES];
    thread_notice_fork();
    values[0] = first;
    uint64_t *list = order_put_hold(values + 1, wanted);
    uint64_t *end = order_put_held(list, kind == KIND_BLOCKED);
    if (*list || kind == KIND_BLOCKED)
        journal_append(self.pid, self.tid,
                       &(struct event){kind, .values = values, .value_count = end - values});
}

/* One busy piece of code, with a lock in each of a million objects, must not crowd out the rest. */
static bool site_has_budget(uint64_t sites)
{
    uint16_t *used = &site_requests[sites % SITE_SLOTS];
    if (*used < REQUESTS_PER_SITE)
        return ++*used;
    static bool reported;
    if (!__atomic_exchange_n(&reported, true, __ATOMIC_RELAXED))
        RECORD(
            KIND_GAP, VALUES(LOSS_PREDICTION),
            TEXTS("some code nested more than 4096 different locks; its later ones were left out"));
    return false;
}

void order_request(struct hold wanted)
{
    thread_prepare();
    loads_settle();
    self.hot_lock = 0;
    self.recent[recent_slot(wanted.address)] = wanted;
    if (self.top == HOLDS_EMPTY || !process_has_threads || !journal)
        return;
    uint64_t key =
        mix((uint64_t)self.serial << 32 | self.epoch, wanted.address ^ generation_of(wanted) << 40);
    uint64_t sites = mix(0, wanted.tagged_site);
    bool holds_any = false;
    for (uint32_t slot = HOLDS_EMPTY + 1; slot <= self.top; slot++) {
        struct hold hold = self.holds[slot];
        if (is_lone_guard(hold))
            continue;
        holds_any = true;
        key = mix(key,
                  hold.address ^ generation_of(hold) << 40 ^ (uint64_t)hold_resource(hold) << 32);
        sites = mix(sites, hold.tagged_site);
        if (hold_resource(hold) == RESOURCE_LOADER_LOCK)
            key = mix(key, (mutex_owner(loader_locks.load) == self.tid) +
                               2 * (mutex_owner(loader_locks.tls) == self.tid));
    }
    if (holds_any && order_first_time(mix(key, wanted.tagged_site)) && site_has_budget(sites))
        record_with_holds(KIND_REQUEST, self.epoch, wanted);
}

void order_record_holds_of_load(void)
{
    uint32_t first = self.top + 1;
    while (first > HOLDS_EMPTY + 1 && hold_resource(self.holds[first - 1]) != RESOURCE_LOADER_LOCK)
        first--;
    for (uint32_t slot = first; slot <= self.top; slot++) {
        struct hold hold = self.holds[slot];
        uint64_t values[HOLD_VALUES];
        if (hold_resource(hold) <= RESOURCE_GUARD && is_still_held(hold))
            RECORD(KIND_HELD_IN_LOAD, .values = values,
                   .value_count = order_put_hold(values, hold) - values);
    }
}

struct hold wait_begin(struct hold wanted)
{
    struct hold outer = self.waiting;
    self.wait_count++;
    self.waiting = wanted;
    return outer;
}

void wait_end(struct hold outer)
{
    self.waiting = outer;
}

bool order_record_blocked(struct hold wanted, int owner)
{
    if (!journal)
        return false;
    record_with_holds(KIND_BLOCKED, owner, wanted);
    timers_record_with_wait();
    return true;
}

bool order_record_contended(struct hold wanted, int owner)
{
    if (self.blocked_records == CONTENDED_PER_THREAD)
        return false;
    self.blocked_records++;
    return order_record_blocked(wanted, owner);
}

void order_record_unblocked(bool was_recorded)
{
    if (was_recorded)
        RECORD(KIND_UNBLOCKED, .value_count = 0);
}
