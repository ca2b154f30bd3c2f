/* Appends records to the run's journal, from any thread, process or signal handler. */
#pragma once
#include "base/base.h"
#include "journal/journal_format.h"
#include <time.h>

struct event {
    enum event_kind kind;
    const uint64_t *values;
    size_t value_count;
    const char *const *texts;
    size_t text_count;
};

#define VALUES(...)                            \
    .values = (const uint64_t[]){__VA_ARGS__}, \
    .value_count = COUNT(((const uint64_t[]){__VA_ARGS__}))
#define TEXTS(...)                               \
    .texts = (const char *const[]){__VA_ARGS__}, \
    .text_count = COUNT(((const char *const[]){__VA_ARGS__}))

/* NULL while nothing is being recorded. */
extern struct journal_header *journal;
extern char journal_path[PATH_BYTES];
/* Set once a thread has asked for a fault on reading the time-stamp counter, as the vDSO does. */
extern bool journal_clock_traps;

/* The vDSO's clock_gettime, once it is known. */
extern int (*journal_clock)(clockid_t, struct timespec *);

/* Makes an empty journal in an open, empty file. Returns 0 or minus the error number. */
long journal_create(int descriptor);
bool journal_open(const char *path);
/* For a SIGBUS handler. If the address is the journal's, someone has cut the file short: stops
 * recording, and lets the access that faulted go on in private memory. */
bool journal_abandon(const void *fault_address);
/* A value for the header's `kernel`, or 0 if /proc does not say. */
uint64_t journal_kernel(void);
/* Lets the watcher inspect this process where Yama allows only ancestors to. */
void journal_admit_watcher(void);
void journal_append(int pid, int tid, const struct event *event);
struct timespec journal_now(clockid_t clock);
