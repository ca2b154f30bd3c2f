#include "thread/startup.h"
#include "glibc/dynamic.h"
#include "glibc/glibc_private.h"
#include "glibc/guards.h"
#include "glibc/real.h"
#include "thread/crash.h"
#include "thread/forcing.h"

char startup_executable[PATH_BYTES];

static void find_clock(void)
{
    for (const struct link_map *map = glibc_first_map(); map && !journal_clock; map = map->l_next)
        if (!text_has(map->l_name, '/'))
            journal_clock = (__typeof__(journal_clock))dynamic_address(map, MACHINE_VDSO_CLOCK);
}

static const char *const rank_variables[] = {RANK_VARIABLES};

/* srun hands our variables to ranks on other hosts, where a shared folder may show them the
 * journal. Mappings on two hosts would overwrite each other. Only ranks pay for this check. */
static bool is_rank_on_another_host(void)
{
    for (size_t i = 0; i < COUNT(rank_variables) && journal->kernel; i++)
        if (environment_value(glibc_environment(), rank_variables[i])) {
            uint64_t here = journal_kernel();
            return here && here != journal->kernel;
        }
    return false;
}

/* One launcher may start many ranks, so each process tells its own. */
static void record_rank(void)
{
    for (size_t i = 0; i < COUNT(rank_variables); i++) {
        const char *value = environment_value(glibc_environment(), rank_variables[i]);
        if (value)
            journal_append(
                self.pid, self.tid,
                &(struct event){KIND_RANK_VARIABLE, TEXTS(value - text_length(rank_variables[i]))});
    }
}

static void start_process(void)
{
    static bool begun;
    if (__atomic_exchange_n(&begun, true, __ATOMIC_ACQ_REL))
        return;
    for (const struct link_map *map = real_shim_map(); map; map = map->l_next)
        guards_look_in(map, true);
    const char *path = environment_value(glibc_environment(), JOURNAL_VARIABLE "=");
    if (!path || !journal_open(path))
        return;
    if (is_rank_on_another_host()) {
        STORE(journal, NULL);
        return;
    }
    real_notice_redirection();
    find_clock();
    glibc_find_loader_locks();
    journal_admit_watcher();
    SYSCALL(readlinkat, AT_FDCWD, "/proc/self/exe", startup_executable,
            sizeof startup_executable - 1);
    journal_append(
        self.pid, self.tid,
        &(struct event){KIND_PROCESS_START,
                        VALUES(SYSCALL(getppid), (uintptr_t)loader_locks.load,
                               (uintptr_t)loader_locks.list, (uintptr_t)loader_locks.tls),
                        TEXTS(startup_executable)});
    record_rank();
    crash_watch();
    IF_FORCING(forcing_start());
}

void thread_announce(const struct thread_origin *origin)
{
    /* The fast paths of an announced thread call these unchecked. */
    (void)REAL(pthread_mutex_lock);
    (void)REAL(pthread_mutex_unlock);
    thread_identify();
    start_process();
    if (journal)
        thread_record_start(origin);
}

void (*startup_after_fork)(void);

static void in_forked_child(void)
{
    thread_notice_fork();
    if (startup_after_fork)
        startup_after_fork();
}

void startup_finish(void)
{
    static bool finished;
    /* Registered first, it runs first in the child, before a handler that might hang. */
    if (journal && !__atomic_exchange_n(&finished, true, __ATOMIC_ACQ_REL)) {
        REAL(__register_atfork)(NULL, NULL, in_forked_child, NULL);
        (void)REAL(execve); /* Or each child of a shell would fault in the symbol tables for it. */
    }
}
