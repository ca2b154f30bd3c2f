#include "thread/channels.h"

enum { TAKER_SLOTS = 1024, NESTED_BYTES = 4096, BROADCAST_SIGNALS = 1 << 16 };

struct channel channels[CHANNEL_SLOTS];
bool channels_have_mutexes;
static uint32_t takers[TAKER_SLOTS];
static uint8_t nested[NESTED_BYTES];

static struct channel *find(uintptr_t key)
{
    struct channel *channel = channel_slot(key);
    return channel->key == key ? channel : NULL;
}

void channels_settle(void)
{
    const struct channel *futex = self.awaited_futex ? find(self.awaited_futex) : NULL;
    if (futex)
        clocks_absorb(futex->all);
    if (self.unawaited_clock)
        clocks_absorb(self.unawaited_clock);
    self.awaited_futex = 0;
    self.unawaited_clock = 0;
}

void channels_send(uintptr_t key)
{
    if (!process_has_threads)
        return;
    channels_settle();
    uint32_t clock = clocks_publish();
    struct channel *channel = channel_slot(key);
    self.fresh_lock = 0;
    self.signals++;
    if (channel->key != key)
        *channel = (struct channel){.key = key};
    channel->all = clocks_join(channel->all, clock);
    if (!channel->pending)
        channel->oldest = channel->all;
    else if (channel->last_sender != self.tid)
        channel->oldest = clocks_join(channel->oldest, clock);
    channel->last_sender = self.tid;
    __atomic_add_fetch(&channel->pending, 1, __ATOMIC_RELAXED);
}

/* While signals are left, the thread may not have needed the later ones. */
void channels_receive(uintptr_t key, bool takes_all)
{
    struct channel *channel = find(key);
    if (!channel)
        return;
    uint32_t pending = LOAD(channel->pending);
    clocks_absorb(takes_all || pending <= 1 ? channel->all : channel->oldest);
    while (pending &&
           !__atomic_compare_exchange_n(&channel->pending, &pending, takes_all ? 0 : pending - 1,
                                        true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        ;
}

void channels_forget(const void *object)
{
    struct channel *channel = process_has_threads ? find((uintptr_t)object) : NULL;
    if (channel)
        channel->key = 0;
}

void channels_post(uintptr_t semaphore)
{
    uint64_t hash = mix(self.tid, semaphore);
    if (takers[hash % TAKER_SLOTS] == hash >> 32)
        takers[hash % TAKER_SLOTS] = 0;
    else
        channels_send(semaphore);
}

void channels_take(uintptr_t semaphore)
{
    uint64_t hash = mix(self.tid, semaphore);
    takers[hash % TAKER_SLOTS] = hash >> 32;
    channels_receive(semaphore, false);
}

void channels_note_nested(uintptr_t lock)
{
    uint64_t hash = mix(0, lock);
    nested[hash % NESTED_BYTES] |= 1 << (hash >> 61);
}

bool channels_is_nested(uintptr_t lock)
{
    uint64_t hash = mix(0, lock);
    return nested[hash % NESTED_BYTES] >> (hash >> 61) & 1;
}

/* The innermost that the thread holds, or else the one that it has just released. */
static uintptr_t mutex_of_signal(void)
{
    struct hold hold = self.holds[self.top];
    if (hold_resource(hold) != RESOURCE_MUTEX && self.top + 1 < HOLD_SLOTS)
        hold = self.holds[self.top + 1];
    return hold_resource(hold) == RESOURCE_MUTEX ? hold.address : 0;
}

void channels_signal(const void *condition, bool wakes_all)
{
    if (!process_has_threads)
        return;
    /* A second producer took the mutex to add work, and not to find any. */
    if (self.unawaited_condition == (uint32_t)(uintptr_t)condition)
        self.unawaited_clock = 0;
    channels_send((uintptr_t)condition);
    uintptr_t mutex = mutex_of_signal();
    if (mutex && !channels_is_nested(mutex)) {
        channels_send(mutex);
        struct channel *channel = channel_slot(mutex);
        channel->condition = (uintptr_t)condition;
        if (wakes_all && channel->pending < BROADCAST_SIGNALS)
            channel->pending += BROADCAST_SIGNALS;
        if (!channels_have_mutexes)
            channels_have_mutexes = true;
    }
}

static void spend_signals(const void *object)
{
    struct channel *channel = find((uintptr_t)object);
    if (channel)
        channel->pending = 0;
}

/* The thread has found its condition false, so earlier signals are of no use to anyone. */
void channels_await(const void *condition, const void *mutex)
{
    spend_signals(condition);
    spend_signals(mutex);
}

void channels_woken(const void *condition, const void *mutex)
{
    channels_receive((uintptr_t)condition, false);
    channels_receive((uintptr_t)mutex, false);
}

void channels_locked(const void *mutex)
{
    const struct channel *channel = find((uintptr_t)mutex);
    if (channel && channel->pending && !channels_is_nested((uintptr_t)mutex)) {
        self.unawaited_clock = clocks_join(self.unawaited_clock, channel->oldest);
        self.unawaited_condition = (uint32_t)channel->condition;
    }
}
