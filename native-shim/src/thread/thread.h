/* What the shim knows about the calling thread. */
#pragma once
#include "journal/journal.h"

enum {
    HOLDS_EMPTY = 1, /* `top` is 0 until the thread has been announced */
    FIRST_HOLD,
    HOLD_SLOTS = 22,
    RECENT_SLOTS = 8,
    PENDING_LOADS = 4,
    RESOURCE_SHIFT = 56,
};

struct hold {
    uintptr_t address;
    uintptr_t tagged_site; /* the resource in the top byte, the calling code below it */
};

/* The probe reads the fields up to `random_calls` from outside. It is small because static TLS
 * comes out of every thread's stack. */
struct thread {
    uint32_t top; /* holds[FIRST_HOLD .. top] are held, outermost first */
    int32_t tid;
    uint32_t wait_count;
    uint32_t unlisted_holds;
    struct hold waiting;
    struct hold holds[HOLD_SLOTS];
    uint64_t yield_count; /* odd while it yields */
    struct machine_caller yield_site;
    uint64_t random_calls;

    uintptr_t fresh_lock; /* the last that it made, until it does what could make that known */
    /* A released hold stays in its slot. Those up to here make no new order if they are taken
     * again as they stand, while locking_stamp() is known_stamp. */
    uint32_t known_top, known_stamp;
    struct hold recent[RECENT_SLOTS]; /* locks asked for since the thread last signalled */
    uintptr_t hot_lock; /* the fast path's last lock, while the first hold and `recent` have it */
    uintptr_t condition_mutex;
    uintptr_t awaited_futex;
    uintptr_t constructor; /* the innermost that runs; after a tail call it is on no stack */
    uint32_t clock, turn, last_absorbed, recorded_clock, signals;
    uint32_t unawaited_clock, unawaited_condition, gil_round;
    int32_t pid, former_pid, former_tid;
    uint32_t serial, epoch, blocked_records;
    uint16_t activities, pending_count;
    bool error_is_of_load, has_news;
    struct pending_load {
        const uintptr_t *return_slot;
        uint64_t name_hash;
        uint32_t return_address, lock_depth : 24, activity : 8;
    } pending[PENDING_LOADS];
};

#ifdef AGENT_ALONE
/* Loaded late, the library must take none of the static TLS that the program's own may need. Its
 * holds are Java's alone, so the probe is not told of them: it would take them for all. */
extern __thread struct thread self __attribute__((tls_model("global-dynamic")));
#define PUBLISHED_STATE ((uintptr_t)0)
#else
extern __thread struct thread self __attribute__((tls_model("initial-exec")));
#define PUBLISHED_STATE ((uintptr_t)&self)
#endif
/* False until a second thread exists; lock order cannot matter before that. */
extern bool process_has_threads;

struct thread_origin {
    uintptr_t routine;
    int parent_tid;
    uint32_t parent_epoch;
};

/* Gives the thread its ids and an empty list of holds. */
void thread_identify(void);
void thread_record_start(const struct thread_origin *origin);
/* Announces the process anew if it is a fork of the one that this thread last recorded in. */
void thread_notice_fork(void);

static inline struct hold hold_of(enum resource resource, const volatile void *address,
                                  uintptr_t site)
{
    return (struct hold){(uintptr_t)address, site | (uintptr_t)resource << RESOURCE_SHIFT};
}

static inline enum resource hold_resource(struct hold hold)
{
    return hold.tagged_site >> RESOURCE_SHIFT;
}

static inline uintptr_t hold_site(struct hold hold)
{
    return hold.tagged_site << 8 >> 8;
}

static inline void thread_push(struct hold hold)
{
    self.hot_lock = 0;
    if (self.known_top > self.top)
        self.known_top = self.top;
    if (LIKELY(self.top < HOLD_SLOTS - 1)) {
        /* The slot is claimed first, or a signal handler could take it too. */
        uint32_t slot = ++self.top;
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        self.holds[slot] = hold;
    } else {
        self.unlisted_holds++;
    }
}

static inline unsigned recent_slot(uintptr_t address)
{
    return (address >> 3 ^ address >> 6) % RECENT_SLOTS;
}

static inline void thread_note_recent(struct hold wanted)
{
    struct hold *recent = &self.recent[recent_slot(wanted.address)];
    if (!LIKELY(recent->address == wanted.address && recent->tagged_site == wanted.tagged_site)) {
        self.hot_lock = 0;
        *recent = wanted;
    }
}

/* Drops the innermost hold, if it is of that address and nothing else needs doing. */
static inline bool thread_pop(const volatile void *address)
{
    uint32_t top = self.top;
    /* The commonest case has constant addresses, which saves a tenth of a lock's cost. */
    if (LIKELY(top == FIRST_HOLD) && LIKELY(self.holds[FIRST_HOLD].address == (uintptr_t)address))
        self.top = HOLDS_EMPTY;
    else if (LIKELY(top > FIRST_HOLD && self.holds[top].address == (uintptr_t)address &&
                    !self.pending_count))
        self.top = top - 1;
    else
        return false;
    self.fresh_lock = 0;
    return true;
}

/* The slot of the innermost hold of that address, or 0. */
uint32_t thread_find(uintptr_t address);
void thread_remove(uint32_t slot);
/* False if the thread is not known to have held it. */
bool thread_release(const volatile void *address);
