#include "thread/thread.h"
#include "glibc/handle.h"
#include "thread/forcing.h"
#include <sys/prctl.h>

__thread struct thread self;
bool process_has_threads;
static uint32_t thread_count;

void thread_record_start(const struct thread_origin *origin)
{
    char name[16] = "";
    SYSCALL(prctl, PR_GET_NAME, name);
    journal_append(
        self.pid, self.tid,
        &(struct event){KIND_THREAD_START,
                        VALUES(handle_of_this_thread(), PUBLISHED_STATE,
                               origin ? origin->routine : 0, origin ? origin->parent_tid : 0,
                               origin ? origin->parent_epoch : 0),
                        TEXTS(name)});
}

void thread_identify(void)
{
    self.top = HOLDS_EMPTY;
    self.pid = (int32_t)SYSCALL(getpid);
    self.tid = (int32_t)SYSCALL(gettid);
    self.serial = __atomic_add_fetch(&thread_count, 1, __ATOMIC_RELAXED);
    if (self.serial > 1)
        process_has_threads = true;
}

/* Asking the kernel also catches a raw clone, which runs no fork handler. Only this thread's state
 * changes, because a vfork child shares everything with its parent, which then finds it so. */
void thread_notice_fork(void)
{
    int pid = (int)SYSCALL(getpid);
    if (LIKELY(pid == self.pid) || sandboxed)
        return;
    int tid = (int)SYSCALL(gettid);
    bool back_from_vfork = pid == self.former_pid && tid == self.former_tid;
    self.former_pid = self.pid;
    self.former_tid = self.tid;
    self.pid = pid;
    self.tid = tid;
    if (back_from_vfork)
        return;
    self.serial = __atomic_add_fetch(&thread_count, 1, __ATOMIC_RELAXED);
    journal_admit_watcher();
    journal_append(pid, tid,
                   &(struct event){KIND_FORKED, VALUES(self.former_pid, self.former_tid)});
    thread_record_start(NULL);
}

uint32_t thread_find(uintptr_t address)
{
    for (uint32_t slot = self.top; slot > HOLDS_EMPTY; slot--)
        if (self.holds[slot].address == address)
            return slot;
    return 0;
}

void thread_remove(uint32_t slot)
{
    IF_FORCING(forcing_released(self.holds[slot]));
    self.fresh_lock = 0;
    self.hot_lock = 0;
    self.known_top = 0;
    for (; slot < self.top; slot++)
        self.holds[slot] = self.holds[slot + 1];
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    self.top--;
}

bool thread_release(const volatile void *address)
{
    uint32_t slot = thread_find((uintptr_t)address);
    if (slot)
        thread_remove(slot);
    else if (self.unlisted_holds)
        self.unlisted_holds--;
    else
        return false;
    return true;
}
