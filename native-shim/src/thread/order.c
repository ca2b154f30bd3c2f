#include "thread/order.h"
#include "glibc/glibc_private.h"
#include "glibc/guards.h"
#include "thread/callers.h"
#include "thread/channels.h"
#include "thread/generations.h"
#include "thread/timers.h"

enum {
    REPEAT_SLOTS = 1 << 12,
    TURNS_PER_REQUEST = 32,
    REPEATS_PER_PROCESS = 4096,
    CONTENDED_PER_THREAD = 256,
    FIXED_VALUES = 2 + HOLD_VALUES,
};

/* Threads race on it freely: the worst outcome is a repeated record. */
static uint8_t repeats[REPEAT_SLOTS];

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
    for (uint32_t slot = FIRST_HOLD; slot <= self.top; slot++) {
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

static OUT_OF_LINE bool record_with_holds(enum event_kind kind, uint64_t first, struct hold wanted,
                                          bool as_it_is)
{
    uint64_t values[FIXED_VALUES + HOLD_SLOTS * HOLD_VALUES];
    values[0] = first;
    uint64_t *list = order_put_hold(values + 1, wanted);
    uint64_t *end = order_put_held(list, as_it_is);
    if (*list || as_it_is)
        journal_append(self.pid, self.tid,
                       &(struct event){kind, .values = values, .value_count = end - values});
    return *list || as_it_is;
}

static void note_part_of_order(struct hold hold)
{
    uint64_t generation = generation_of(hold);
    uintptr_t maker = generation ? generations_maker_of(hold.address) : 0;
    channels_note_nested(hold.address);
    if (maker && seen_first_time(mix(KIND_LOCK_MADE, generation)))
        journal_append(self.pid, self.tid,
                       &(struct event){KIND_LOCK_MADE, VALUES(hold.address, generation, maker)});
}

static bool record_request(struct hold wanted, bool is_endless, bool as_it_is)
{
    thread_notice_fork();
    note_part_of_order(wanted);
    for (uint32_t slot = FIRST_HOLD; slot <= self.top; slot++)
        note_part_of_order(self.holds[slot]);
    channels_settle();
    clocks_record(is_endless);
    /* Nothing comes after an endless request. A new turn would only send every order here again. */
    if (!is_endless)
        clocks_note_news();
    return record_with_holds(KIND_REQUEST, self.epoch, wanted, as_it_is);
}

/* A request that comes in turn after turn is at last recorded as going on for ever. */
static void record_repeat(struct hold wanted, uint64_t key)
{
    static uint32_t in_process;
    uint8_t *count = &repeats[key % REPEAT_SLOTS];
    if (*count < TURNS_PER_REQUEST && in_process < REPEATS_PER_PROCESS) {
        ++*count, in_process++;
        record_request(wanted, false, false);
    } else if (seen_first_time(mix(key, UINT64_MAX))) {
        record_request(wanted, true, false);
    }
}

/* Returns whether the request is to have its stack recorded. */
static OUT_OF_LINE bool record_in_new_turn(struct hold wanted, uint64_t order, uint64_t chain)
{
    uint64_t in_epoch = mix(order, ~(uint64_t)self.epoch);
    if (!seen_first_time(in_epoch)) {
        record_repeat(wanted, in_epoch);
        return false;
    }
    return budget_admits(chain) && record_request(wanted, false, false) && seen_first_time(order) &&
           callers_have_budget(mix(0, chain));
}

bool order_note_request(struct hold wanted)
{
    thread_prepare();
    loads_settle();
    thread_note_recent(wanted);
    /* No other thread can have a lock that it cannot know yet. */
    if (self.top == HOLDS_EMPTY || !process_has_threads || !journal ||
        wanted.address == self.fresh_lock)
        return false;
    uint64_t order = order_start(wanted);
    uint64_t chain = chain_with(0, wanted);
    bool holds_any = false;
    for (uint32_t slot = FIRST_HOLD; slot <= self.top; slot++) {
        struct hold hold = self.holds[slot];
        if (is_lone_guard(hold))
            continue;
        holds_any = true;
        order = order_with(order, hold);
        chain = chain_with(chain, hold);
        if (hold_resource(hold) == RESOURCE_LOADER_LOCK)
            order = mix(order, (mutex_owner(loader_locks.load) == self.tid) +
                                   2 * (mutex_owner(loader_locks.tls) == self.tid));
    }
    return holds_any && !budget_is_spent(chain) && seen_first_time(order_in_this_turn(order)) &&
           record_in_new_turn(wanted, order, chain);
}

void order_request_made(struct hold wanted)
{
    if (order_note_request(wanted))
        callers_record();
}

void order_record_as_it_is(struct hold wanted)
{
    record_request(wanted, false, true);
    if (callers_have_budget(mix(0, wanted.tagged_site)))
        callers_record();
}

void order_record_holds_of_load(void)
{
    uint32_t first = self.top + 1;
    while (first > FIRST_HOLD && hold_resource(self.holds[first - 1]) != RESOURCE_LOADER_LOCK)
        first--;
    for (uint32_t slot = first; slot <= self.top; slot++) {
        struct hold hold = self.holds[slot];
        uint64_t values[HOLD_VALUES];
        if (hold_resource(hold) <= RESOURCE_GUARD && is_still_held(hold))
            RECORD(KIND_HELD_IN_LOAD, .values = values,
                   .value_count = order_put_hold(values, hold) - values);
    }
}

bool order_record_blocked(struct hold wanted, int owner)
{
    if (!journal)
        return false;
    thread_notice_fork();
    record_with_holds(KIND_BLOCKED, owner, wanted, true);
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
