/* What each thread is known to come after, through semaphores, condition variables and queues.
 *
 * Wake-ups are far too many to record. So they carry vector clocks, and only a request is recorded
 * with its thread's. A thread's turn ends when it wakes another after a recorded request. */
#pragma once
#include "thread/thread.h"

/* The calling thread has done something that others may come after. */
static inline void clocks_note_news(void)
{
    self.has_news = true;
}

/* Ends the turn if need be, and returns what a thread that this one wakes or creates will know. */
uint32_t clocks_publish(void);
void clocks_absorb(uint32_t clock);
/* All that either knows. */
uint32_t clocks_join(uint32_t one, uint32_t other);
/* Tells the log what the next request comes after. An endless turn comes before nothing. */
void clocks_record(bool is_endless);
