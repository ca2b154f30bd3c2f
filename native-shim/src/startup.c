#include "startup.h"
#include "crash.h"
#include "dynamic.h"
#include "glibc_private.h"
#include "hooks_once.h"

#include "objects.h"
#include "real.h"
#include "thread.h"
#include <sys/prctl.h>

char startup_executable[PATH_BYTES];

void startup_admit_watcher(void)
{
    if (journal && journal->ptracer)
        SYSCALL(prctl, PR_SET_PTRACER, journal->ptracer);
}

static void find_clock(void)
{
    for (const struct link_map *map = glibc_first_map(); map && !journal_clock; map = map->l_next)
        if (!text_has(map->l_name, '/'))
            journal_clock = (__typeof__(journal_clock))dynamic_address(map, "__vdso_clock_gettime");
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

void startup_begin(void)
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
    startup_admit_watcher();
    SYSCALL(readlink, "/proc/self/exe", startup_executable, sizeof startup_executable - 1);
    journal_append(
        self.pid, self.tid,
        &(struct event){KIND_PROCESS_START,
                        VALUES(SYSCALL(getppid), (uintptr_t)loader_locks.load,
                               (uintptr_t)loader_locks.list, (uintptr_t)loader_locks.tls),
                        TEXTS(startup_executable)});
    record_rank();
    crash_watch();
}

void startup_finish(void)
{
    static bool finished;
    /* Registered first, it runs first in the child, before a handler that might hang. */
    if (journal && !__atomic_exchange_n(&finished, true, __ATOMIC_ACQ_REL)) {
        REAL(__register_atfork)(NULL, NULL, thread_notice_fork, NULL);
        (void)REAL(execve); /* Or each child of a shell would fault in the symbol tables for it. */
    }
}

__attribute__((constructor)) static void start(void)
{
    thread_prepare();
    startup_finish();
    objects_scan();
}

/* AddressSanitizer refuses to start behind a preloaded library, lest that replace malloc. */
EXPORT const char *__asan_default_options(void)
{
    const char *(*next)(void) = (const char *(*)(void))real_find_next("__asan_default_options");
    const char *others = next ? next() : "";
    static char options[1024];
    char *limit = options + sizeof options;
    text_append(text_append(options, limit, "verify_asan_link_order=0:"), limit, others);
    return options;
}
