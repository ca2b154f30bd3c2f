#include "meeting.h"
#include "thread/order.h"

enum {
    SPOT_SLOTS = 128,
    MILLISECOND = 1000000,
    /* For the thread that goes first to block, or to come back with its lock released. */
    SETTLE_MS = 60,
    CLAIM_MS = 400,
    PASSED_SPOT_MS = 1500,
    SHORTEST_HOLD_MS = 2,
    LIMITS_PER_PARTY = 3,
    RECORDS_PER_PARTY = 256,
};

/* A thread at a party's place. The addresses are zero where they are not known. */
static struct spot {
    int32_t owner, tid; /* the second is set last */
    uint64_t party;
    uintptr_t held, wanted;
    int64_t passed_at; /* or 0 while it waits */
} spots[SPOT_SLOTS];

/* Each hold that comes to nothing shortens the next, so that a busy place cannot stop the run. */
static struct patience {
    uint32_t failures;
    int64_t spent_ms;
} at_place[PARTY_LIMIT], at_gate[PARTY_LIMIT];

static int64_t now_ms(void)
{
    struct timespec now = journal_now(CLOCK_MONOTONIC);
    return now.tv_sec * 1000 + now.tv_nsec / MILLISECOND;
}

void meeting_nap(int64_t milliseconds)
{
    for (int64_t end = now_ms() + milliseconds; now_ms() < end && !sandboxed;)
        SYSCALL(nanosleep, (&(struct timespec){0, MILLISECOND}), 0);
}

static int64_t allowance_of(const struct patience *patience)
{
    int64_t limit = (int64_t)plan.limit_ms;
    if (patience->spent_ms >= LIMITS_PER_PARTY * limit || sandboxed)
        return 0;
    for (uint32_t i = 0; i < patience->failures && limit > SHORTEST_HOLD_MS; i++)
        limit /= 3;
    return limit > SHORTEST_HOLD_MS ? limit : SHORTEST_HOLD_MS;
}

static void note_failure(struct patience *patience, int64_t spent_ms)
{
    __atomic_add_fetch(&patience->failures, spent_ms > 0, __ATOMIC_RELAXED);
    __atomic_add_fetch(&patience->spent_ms, spent_ms, __ATOMIC_RELAXED);
}

void meeting_record_position(uint64_t party, bool has_met)
{
    static uint32_t records[PARTY_LIMIT][2];
    if (__atomic_fetch_add(&records[party % PARTY_LIMIT][has_met], 1, __ATOMIC_RELAXED) <
        RECORDS_PER_PARTY)
        RECORD(KIND_IN_POSITION, VALUES(party, has_met));
}

static bool is_live(const struct spot *spot, int64_t now)
{
    return LOAD(spot->tid) && (!spot->passed_at || now - spot->passed_at < PASSED_SPOT_MS);
}

static void vacate(struct spot *spot)
{
    STORE(spot->tid, 0);
    STORE(spot->owner, 0);
}

static struct spot *occupy(uint64_t party, uintptr_t held, uintptr_t wanted)
{
    int64_t now = now_ms();
    for (struct spot *spot = spots; spot < spots + SPOT_SLOTS; spot++) {
        int32_t last = LOAD(spot->tid), nobody = 0;
        bool is_spent = last && (!is_live(spot, now) || (last == self.tid && spot->passed_at));
        if (is_spent ? __atomic_compare_exchange_n(&spot->tid, &last, 0, false, __ATOMIC_ACQ_REL,
                                                   __ATOMIC_RELAXED)
                     : __atomic_compare_exchange_n(&spot->owner, &nobody, self.tid, false,
                                                   __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)) {
            *spot = (struct spot){self.tid, 0, party, held, wanted, 0};
            STORE(spot->tid, self.tid);
            return spot;
        }
    }
    return NULL;
}

void forcing_released(struct hold held)
{
    for (struct spot *spot = spots; plan.party_count && spot < spots + SPOT_SLOTS; spot++)
        if (spot->tid == self.tid && spot->held == held.address)
            vacate(spot);
}

static bool would_wait_for(const struct spot *waiter, const struct spot *owner)
{
    return !waiter->wanted || !owner->held || waiter->wanted == owner->held;
}

/* Whether other threads stand at the places that follow these, all the way round. */
static bool completes_ring(const struct spot **ring, uint64_t count, int64_t now) /* NOLINT */
{
    const struct spot *last = ring[count - 1];
    if (count == plan.party_count)
        return would_wait_for(last, ring[0]);
    for (const struct spot *spot = spots; spot < spots + SPOT_SLOTS; spot++) {
        bool fits = is_live(spot, now) && spot->party == (last->party + 1) % plan.party_count &&
                    would_wait_for(last, spot);
        for (uint64_t i = 0; i < count; i++)
            fits &= ring[i]->tid != spot->tid;
        ring[count] = spot;
        if (fits && completes_ring(ring, count + 1, now))
            return true;
    }
    return false;
}

static const struct spot *first_in_ring(struct spot *const *own, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct spot *ring[PARTY_LIMIT] = {own[i]};
        if (completes_ring(ring, 1, now_ms()))
            return own[i];
    }
    return NULL;
}

/* The last to come goes on at once, and the others follow if it has not come back by then. */
static int64_t delay_in_ring(const struct spot *spot, bool came_last)
{
    if (plan.parties[spot->party].flags & PARTY_CLAIMS_LATER)
        return 0;
    for (uint64_t i = 0; i < plan.party_count; i++)
        if (plan.parties[i].flags & PARTY_CLAIMS_LATER)
            return CLAIM_MS;
    return came_last ? 0 : SETTLE_MS;
}

static bool is_to_be_held(const struct spot *spot)
{
    static uint64_t arrivals[PARTY_LIMIT];
    uint64_t which = mix(mix(mix(self.serial, ~spot->party), spot->held), spot->wanted);
    if (seen_first_time(mix(which, self.epoch)))
        __atomic_add_fetch(&arrivals[spot->party], 1, __ATOMIC_RELAXED);
    return LOAD(arrivals[spot->party]) > plan.parties[spot->party].passes;
}

/* A thread has several spots where the parties run the same code. */
static void wait_in_position(struct spot *const *own, size_t count)
{
    struct patience *patience = &at_place[own[0]->party];
    bool is_held = false;
    for (size_t i = 0; i < count; i++) {
        is_held |= is_to_be_held(own[i]);
        meeting_record_position(own[i]->party, false);
    }
    int64_t start = now_ms(), allowance = is_held ? allowance_of(patience) : 0;
    for (bool came_last = true;; came_last = false) {
        const struct spot *met = first_in_ring(own, count);
        if (met) {
            int64_t delay = delay_in_ring(met, came_last);
            meeting_nap(delay);
            if (!delay || first_in_ring(own, count)) {
                meeting_record_position(met->party, true);
                for (size_t i = 0; i < count; i++)
                    own[i]->passed_at = now_ms();
                note_failure(patience, delay);
                return;
            }
        }
        if (now_ms() - start >= allowance)
            break;
        meeting_nap(1);
    }
    for (size_t i = 0; i < count; i++)
        vacate(own[i]);
    note_failure(patience, allowance);
}

/* Whether the thread holds what the party does; `address` is then that lock's, or 0. */
static bool holds_as(const struct party *party, uintptr_t *address)
{
    uint64_t list[1 + HOLD_SLOTS * HOLD_VALUES];
    *address = 0;
    if (!party->held.resource || party->flags & PARTY_CLAIMS_LATER)
        return true;
    order_put_held(list, true);
    for (uint64_t i = list[0]; i > 0 && !*address; i--) {
        const uint64_t *held = list + 1 + (i - 1) * HOLD_VALUES;
        if (plan_fits(&party->held, hold_of(held[0], (const void *)held[1], held[3])))
            *address = held[1];
    }
    return *address;
}

static struct spot *spot_as(uint64_t party, uintptr_t wanted)
{
    uintptr_t held = 0;
    return holds_as(&plan.parties[party], &held) && (!held || held != wanted)
               ? occupy(party, held, wanted)
               : NULL;
}

void meeting_arrive(uint64_t party)
{
    struct spot *spot = party < plan.party_count ? spot_as(party, 0) : NULL;
    if (spot)
        wait_in_position(&spot, 1);
}

static bool is_any_other_in_position(uint64_t party)
{
    for (const struct spot *spot = spots; spot < spots + SPOT_SLOTS; spot++)
        if (is_live(spot, now_ms()) && spot->party != party && spot->tid != self.tid)
            return true;
    return false;
}

static void wait_at_gate(uint64_t party)
{
    int64_t start = now_ms(), allowance = allowance_of(&at_gate[party]);
    while (!is_any_other_in_position(party)) {
        if (now_ms() - start >= allowance) {
            note_failure(&at_gate[party], allowance);
            return;
        }
        meeting_nap(1);
    }
}

static bool is_at_gate(const struct party *party, struct hold wanted)
{
    /* A load takes the loader's other locks by itself. */
    struct claim first = party->held;
    if (first.resource == RESOURCE_LOADER_TLS_LOCK || first.resource == RESOURCE_LOADER_LIST_LOCK)
        first.resource =
            hold_resource(wanted) == RESOURCE_LOADER_LOCK ? RESOURCE_LOADER_LOCK : first.resource;
    return party->flags & PARTY_IS_GATED && plan_fits(&first, wanted) &&
           plan_gates_this_thread(party);
}

void forcing_before(struct hold wanted)
{
    struct spot *own[PARTY_LIMIT];
    size_t count = 0;
    if (!plan.party_count || !process_has_threads || !self.top)
        return;
    loads_settle();
    for (uint64_t party = 0; party < plan.party_count; party++) {
        /* A join's handle and a load's lock say nothing of whom the thread would wait for. */
        bool is_known = hold_resource(wanted) != RESOURCE_THREAD &&
                        !(plan.parties[party].flags & PARTY_CLAIMS_LATER);
        if (plan_fits(&plan.parties[party].wanted, wanted) &&
            (own[count] = spot_as(party, is_known ? wanted.address : 0)))
            count++;
    }
    if (count)
        wait_in_position(own, count);
    for (uint64_t party = 0; party < plan.party_count && !count; party++)
        if (is_at_gate(&plan.parties[party], wanted))
            wait_at_gate(party);
}
