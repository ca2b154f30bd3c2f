#include "thread/clocks.h"

enum {
    CLOCK_ENTRIES = 31,
    CLOCK_SLOTS = 2048,
    /* An entry is, from the top: thread, epoch, turn. */
    COUNTER_BITS = 21,
    COUNTER_LIMIT = (1 << COUNTER_BITS) - 1,
    THREAD_SHIFT = 2 * COUNTER_BITS,
};

/* A clock never changes, so a number stands for it; 0 is the empty one. One that the ring has
 * overwritten is empty too, which forgets an order but invents none. */
static struct clock {
    uint32_t number, count;
    uint64_t entries[CLOCK_ENTRIES]; /* by thread */
} clocks[CLOCK_SLOTS];
static uint32_t last_number;

struct view {
    const uint64_t *entries;
    uint32_t count;
};

static struct view view_of(uint32_t number)
{
    const struct clock *clock = &clocks[number % CLOCK_SLOTS];
    return (struct view){clock->entries,
                         number && LOAD(clock->number) == number ? clock->count : 0};
}

static bool equals(struct view one, struct view other)
{
    for (uint32_t i = 0; i < one.count && one.count == other.count; i++)
        if (one.entries[i] != other.entries[i])
            return false;
    return one.count == other.count;
}

/* Where there is no room for all, the first thread and the newest ones stay. */
static struct view merge(struct view one, struct view other, uint64_t *room)
{
    uint32_t free = CLOCK_ENTRIES;
    while (one.count || other.count) {
        uint64_t left = one.count ? one.entries[one.count - 1] : 0;
        uint64_t right = other.count ? other.entries[other.count - 1] : 0;
        uint64_t entry = left > right ? left : right;
        one.count -= one.count && left >> THREAD_SHIFT == entry >> THREAD_SHIFT;
        other.count -= other.count && right >> THREAD_SHIFT == entry >> THREAD_SHIFT;
        free -= free > 0;
        room[free] = entry;
    }
    return (struct view){room + free, CLOCK_ENTRIES - free};
}

static uint32_t store(struct view view)
{
    uint32_t number = __atomic_add_fetch(&last_number, 1, __ATOMIC_RELAXED);
    struct clock *clock = &clocks[number % CLOCK_SLOTS];
    STORE(clock->number, 0);
    clock->count = view.count;
    bytes_copy(clock->entries, view.entries, view.count * sizeof *view.entries);
    STORE(clock->number, number);
    return number;
}

/* Of equal clocks the newer wins, so that threads which know the same soon have one number. */
static OUT_OF_LINE uint32_t merged(uint32_t one, uint32_t other)
{
    uint64_t room[CLOCK_ENTRIES];
    uint32_t newer = one > other ? one : other, older = one > other ? other : one;
    struct view both = merge(view_of(one), view_of(other), room);
    return equals(both, view_of(newer))   ? newer
           : equals(both, view_of(older)) ? older
                                          : store(both);
}

uint32_t clocks_join(uint32_t one, uint32_t other)
{
    return !other || one == other ? one : !one ? other : merged(one, other);
}

static OUT_OF_LINE void end_turn(void)
{
    uint64_t room[CLOCK_ENTRIES];
    self.has_news = false;
    if (self.turn >= COUNTER_LIMIT || self.epoch > COUNTER_LIMIT)
        return;
    uint64_t own =
        (uint64_t)self.tid << THREAD_SHIFT | (uint64_t)self.epoch << COUNTER_BITS | self.turn++;
    self.clock = store(merge(view_of(self.clock), (struct view){&own, 1}, room));
}

uint32_t clocks_publish(void)
{
    if (self.has_news)
        end_turn();
    return self.clock;
}

void clocks_absorb(uint32_t clock)
{
    if (clock != self.last_absorbed)
        self.clock = clocks_join(self.clock, clock);
    self.last_absorbed = clock;
}

OUT_OF_LINE void clocks_record(bool is_endless)
{
    uint64_t values[2 + CLOCK_ENTRIES];
    uint64_t turn = is_endless ? COUNTER_LIMIT : self.turn;
    uint32_t stamp = turn || self.clock ? (uint32_t)mix(mix(self.serial, turn), self.clock) | 1 : 0;
    if (stamp == self.recorded_clock)
        return;
    self.recorded_clock = stamp;
    struct view known = view_of(self.clock);
    values[0] = turn;
    values[1] = known.count;
    bytes_copy(values + 2, known.entries, known.count * sizeof *values);
    journal_append(self.pid, self.tid,
                   &(struct event){KIND_TURN, .values = values, .value_count = 2 + known.count});
}
