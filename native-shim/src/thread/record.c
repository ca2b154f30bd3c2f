#include "thread/record.h"

void (*record_ends_of_loads)(void);

void thread_record(const struct event *event)
{
    thread_prepare();
    if (!journal)
        return;
    thread_notice_fork();
    journal_append(self.pid, self.tid, event);
}

void activity_begin(enum activity activity, uintptr_t stack, uintptr_t site, uintptr_t subject,
                    uint64_t flags, const char *name)
{
    loads_settle();
    RECORD(KIND_BEGIN, VALUES(activity, stack, site, subject, flags), TEXTS(name ? name : ""));
    self.activities++;
}

void activity_end(enum activity activity, uintptr_t stack, enum outcome outcome, uintptr_t result)
{
    loads_settle();
    self.activities -= self.activities > 0;
    RECORD(KIND_END, VALUES(activity, stack, outcome, result));
}
