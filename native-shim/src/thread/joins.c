#include "thread/joins.h"
#include "glibc/glibc_private.h"
#include "thread/callers.h"
#include "thread/clocks.h"
#include "thread/order.h"

enum { WAKER_SLOTS = 64, FIXED_VALUES = 7 };

struct awaited {
    int tid;
    uintptr_t condition_mutex;
    struct hold asked[RECENT_SLOTS];
};

/* For an object that was last signalled by a thread that had used the loader lock, who and where.
 */
static struct waker {
    uintptr_t object;
    struct hold asked;
    int tid;
} wakers[WAKER_SLOTS];

/* Two joins are the same if they differ only in addresses, and in locks that just one thread has.
 */
static uint64_t shape_of(const struct awaited *other, uintptr_t site)
{
    uint64_t shape = mix(KIND_JOINING, site);
    for (uint32_t slot = FIRST_HOLD; slot <= self.top; slot++) {
        struct hold held = self.holds[slot];
        struct hold asked = other->asked[recent_slot(held.address)];
        shape = mix(mix(shape, held.tagged_site),
                    asked.address == held.address ? asked.tagged_site : 0);
        shape = mix(shape,
                    held.address == other->condition_mutex || held.address == self.condition_mutex);
    }
    return shape;
}

static OUT_OF_LINE void record_joining(const struct awaited *other, uintptr_t site)
{
    if (!seen_first_time(shape_of(other, site)))
        return;
    uint64_t values[FIXED_VALUES + (HOLD_SLOTS + RECENT_SLOTS) * HOLD_VALUES];
    uint64_t *at = values;
    *at++ = other->tid;
    *at++ = site;
    *at++ = 2;
    *at++ = self.condition_mutex;
    *at++ = other->condition_mutex;
    uint64_t *asked = order_put_held(at, true);
    at = asked + 1;
    for (int i = 0; i < RECENT_SLOTS; i++)
        if (other->asked[i].address)
            at = order_put_hold(at, other->asked[i]);
    *asked = (at - asked - 1) / HOLD_VALUES;
    RECORD(KIND_JOINING, .values = values, .value_count = at - values);
    if (journal && callers_have_budget(mix(KIND_JOINING, site)))
        callers_record();
}

void joins_begin(const struct thread *other, uintptr_t site)
{
    if (self.top == HOLDS_EMPTY)
        return;
    /* A copy, since the other thread may still be running. */
    struct awaited awaited;
    awaited.tid = other->tid;
    awaited.condition_mutex = other->condition_mutex;
    bytes_copy(awaited.asked, other->recent, sizeof awaited.asked);
    record_joining(&awaited, site);
}

void joins_end(uintptr_t handle)
{
    RECORD(KIND_THREAD_JOINED, VALUES(handle, ++self.epoch));
    clocks_note_news();
}

void joins_signal(const void *object)
{
    struct waker *waker = &wakers[mix(0, (uintptr_t)object) % WAKER_SLOTS];
    struct hold asked = self.recent[recent_slot((uintptr_t)loader_locks.load)];
    if (object && asked.address && asked.address == (uintptr_t)loader_locks.load)
        *waker = (struct waker){(uintptr_t)object, asked, self.tid};
    else if (object && waker->object == (uintptr_t)object)
        waker->object = 0;
    self.hot_lock = 0;
    for (int i = 0; i < RECENT_SLOTS; i++)
        self.recent[i].address = 0;
}

void joins_woken_under_loader_lock(const void *object, uintptr_t site)
{
    struct waker waker = wakers[mix(0, (uintptr_t)object) % WAKER_SLOTS];
    if (waker.object != (uintptr_t)object || waker.tid == self.tid)
        return;
    struct awaited awaited;
    awaited.tid = waker.tid;
    awaited.condition_mutex = 0;
    for (unsigned i = 0; i < RECENT_SLOTS; i++)
        awaited.asked[i] =
            i == recent_slot(waker.asked.address) ? waker.asked : (struct hold){0, 0};
    record_joining(&awaited, site);
}
