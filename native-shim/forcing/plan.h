/* What one run of `initwatch prove` is to force. A test holds the Java side to this layout. */
#pragma once
#ifndef FORCING
#define FORCING /* for the linter; the build defines it for every file */
#endif
#include "thread/forcing.h"
#include "thread/thread.h"

enum {
    PARTY_LIMIT = 8,
    /* It waits before it takes its first lock, until another party is in position. */
    PARTY_IS_GATED = 1,
    /* It takes its first lock only in the call that it is held before, and so must leave first. */
    PARTY_CLAIMS_LATER = 2,
};

/* A key names code or a lock in a way that holds in every run. Zero fits anything. */
struct claim {
    uint64_t resource, site, lock;
};

/* One thread of the cycle. With no wanted resource, the agent says when it arrives. */
struct party {
    struct claim held, wanted;
    uint64_t flags;
    uint64_t passes; /* so many different arrivals are not held */
    /* If not zero, only this thread is gated, and only once that other one has been created. */
    uint64_t lineage, other_lineage;
};

extern struct plan {
    uint64_t program; /* a key of the executable's name */
    uint64_t limit_ms, party_count;
    struct party parties[PARTY_LIMIT];
} plan;

/* Holds the plan, above the folder of the journal. */
extern char plan_folder[PATH_BYTES];

bool plan_fits(const struct claim *claim, struct hold hold);
/* Whether the calling thread is one that the party's gate is for. */
bool plan_gates_this_thread(const struct party *party);
