/* Carries clocks from a thread that signals through some object to the thread that it lets go on.
 */
#pragma once
#include "thread/clocks.h"

enum { CHANNEL_SLOTS = 4096 };

/* A cache, on which threads race freely: a channel that is lost only orders less. */
extern struct channel {
    uintptr_t key;
    uint32_t oldest, all; /* clocks: of each sender's first signal that is pending, and of all */
    uint32_t pending;
    int32_t last_sender;
    uintptr_t condition; /* in a mutex's channel, the one that was signalled under it */
} channels[CHANNEL_SLOTS];
extern bool channels_have_mutexes;

static inline struct channel *channel_slot(uintptr_t key)
{
    return &channels[mix(0, key) % CHANNEL_SLOTS];
}

void channels_send(uintptr_t key);
/* Takes one signal, or all of them. */
void channels_receive(uintptr_t key, bool takes_all);
void channels_forget(const void *object);

/* A post by a thread that has taken the semaphore is a lock's release, and orders nothing. */
void channels_post(uintptr_t semaphore);
void channels_take(uintptr_t semaphore);

void channels_signal(const void *condition, bool wakes_all);
void channels_await(const void *condition, const void *mutex);
void channels_woken(const void *condition, const void *mutex);

/* A thread that comes late finds its condition true and never waits, so only the mutex shows it. */
static inline bool channels_has_signal_under(const void *mutex)
{
    return channels_have_mutexes && channel_slot((uintptr_t)mutex)->key == (uintptr_t)mutex;
}

void channels_locked(const void *mutex);
/* A mutex that is part of an order must not also be taken to excuse it. */
void channels_note_nested(uintptr_t lock);
bool channels_is_nested(uintptr_t lock);
/* Takes what such a mutex, or a futex that was waited for, has brought. */
void channels_settle(void);
