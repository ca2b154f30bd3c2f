/* Holds threads back, each before its last request, until together they would close the cycle. */
#pragma once
#include "plan.h"

/* The calling thread has come to the place of this party, where the agent has put a call. */
void meeting_arrive(uint64_t party);
void meeting_record_position(uint64_t party, bool has_met);
/* A sleep that no signal, interrupt or cancellation can tell from a thread that was not run. */
void meeting_nap(int64_t milliseconds);
