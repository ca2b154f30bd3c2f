/* Scenarios that never finish. */
#include "scenario.h"
#include <iconv.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <threads.h>

extern void (*plugin_on_load)(void), (*plugin_on_start)(void), (*plugin_on_unload)(void);

enum { RING = 5 };

static pthread_mutex_t ring[RING], table_lock;
static pthread_spinlock_t spins[2];
static pthread_rwlock_t catalog = PTHREAD_RWLOCK_INITIALIZER;
static pthread_t worker;
static atomic_int arrived;
static sem_t never;

static void *take_two_of_ring(void *index)
{
    pthread_mutex_lock(&ring[(long)index]);
    meet(&arrived, RING);
    pthread_mutex_lock(&ring[((long)index + 1) % RING]);
    return NULL;
}

static void *stand_by(void *unused)
{
    while (arrived < RING)
        nap(1);
    pthread_mutex_lock(&ring[0]);
    return unused;
}

static void *compute_for_ever(void *unused)
{
    for (volatile unsigned long count = 1; count; count++)
        ;
    return unused;
}

void ring_of_five_beside_busy_threads(void)
{
    spawn(tick_for_ever, NULL);
    spawn(compute_for_ever, NULL);
    pthread_setname_np(spawn(stand_by, NULL), "bystander");
    for (long i = 1; i < RING; i++)
        spawn(take_two_of_ring, (void *)i);
    take_two_of_ring(NULL);
}

static void *take_both_spins(void *first)
{
    pthread_spin_lock(&spins[first != NULL]);
    meet(&arrived, 2);
    pthread_spin_lock(&spins[first == NULL]);
    return NULL;
}

void two_spin_locks(void)
{
    pthread_spin_init(&spins[0], PTHREAD_PROCESS_PRIVATE);
    pthread_spin_init(&spins[1], PTHREAD_PROCESS_PRIVATE);
    spawn(tick_for_ever, NULL);
    spawn(take_both_spins, &arrived);
    take_both_spins(NULL);
}

static void *read_then_lock(void *unused)
{
    pthread_rwlock_rdlock(&catalog);
    meet(&arrived, 2);
    pthread_mutex_lock(&table_lock);
    return unused;
}

void reader_against_writer(void)
{
    spawn(tick_for_ever, NULL);
    spawn(read_then_lock, NULL);
    pthread_mutex_lock(&table_lock);
    meet(&arrived, 2);
    pthread_rwlock_wrlock(&catalog);
}

static void lock_table(int unused)
{
    (void)unused;
    pthread_mutex_lock(&table_lock);
}

void handler_takes_interrupted_lock(void)
{
    spawn(tick_for_ever, NULL);
    (void)signal(SIGUSR1, lock_table);
    pthread_mutex_lock(&table_lock);
    (void)raise(SIGUSR1);
}

void lock_twice(void)
{
    pthread_mutex_lock(&table_lock);
    pthread_mutex_lock(&table_lock);
}

static void *lock_and_end(void *unused)
{
    pthread_mutex_lock(&table_lock);
    return unused;
}

void owner_has_ended(void)
{
    pthread_join(spawn(lock_and_end, NULL), NULL);
    pthread_mutex_lock(&table_lock);
}

static void *hold_table(void *unused)
{
    pthread_mutex_lock(&table_lock);
    meet(&arrived, 2);
    return tick_for_ever(unused);
}

void fork_while_locked(void)
{
    spawn(hold_table, NULL);
    meet(&arrived, 2);
    if (fork() == 0) {
        spawn(tick_for_ever, NULL);
        pthread_mutex_lock(&table_lock);
    }
    wait(NULL);
}

static void *convert_text(void *unused)
{
    return iconv_open("UTF-16", "KOI8-R") ? unused : NULL;
}

void join_thread_that_loads_inside_glibc(void)
{
    spawn(tick_for_ever, NULL);
    pthread_join(spawn(convert_text, NULL), NULL);
}

static void *look_up_when_told(void *unused)
{
    meet(&arrived, 2);
    return dlsym(RTLD_DEFAULT, "puts") ? unused : NULL;
}

static void stop_worker(void)
{
    meet(&arrived, 2);
    pthread_join(worker, NULL);
}

void destructor_joins_in_dlclose(void)
{
    worker = spawn(look_up_when_told, NULL);
    plugin_on_unload = stop_worker;
    dlclose(dlopen("libplugin.so", RTLD_NOW));
}

static void query_runtime(void)
{
    runtime_call();
}

void hook_calls_its_runtime(void)
{
    spawn(tick_for_ever, NULL);
    runtime_set_hook(query_runtime);
    runtime_call();
}

static void configure_tool(void)
{
    runtime_start_tool("libplugin.so", "rocprofiler_configure");
}

void rocprofiler_tool_calls_its_runtime(void)
{
    plugin_on_start = query_runtime;
    runtime_set_hook(configure_tool);
    runtime_call();
}

static void *call_runtime(void *unused)
{
    runtime_call();
    return unused;
}

static void query_runtime_on_a_thread(void)
{
    pthread_join(spawn(call_runtime, NULL), NULL);
}

static void inject_tool(void)
{
    runtime_start_tool("libplugin.so", "InitializeInjection");
}

void cuda_tool_joins_a_caller_of_its_runtime(void)
{
    plugin_on_start = query_runtime_on_a_thread;
    runtime_set_hook(inject_tool);
    runtime_call();
}

static void start_again(void)
{
    runtime_spin_start(NULL);
}

static void load_plugin(void)
{
    dlopen("libplugin.so", RTLD_NOW);
}

void reentry_under_a_home_made_lock(void)
{
    spawn(tick_for_ever, NULL);
    plugin_on_load = start_again;
    runtime_spin_start(load_plugin);
}

void wait_for_nobody(void)
{
    sem_wait(&never);
}

void spin_for_nobody(void)
{
    while (!arrived)
        ;
}

void yield_for_nobody(void)
{
    while (!arrived)
        sched_yield();
}

void yield_by_syscall_for_nobody(void)
{
    while (!arrived)
        syscall(SYS_sched_yield);
}

void yield_past_the_shim_for_nobody(void)
{
    void *library = dlopen("libdeep.so", RTLD_NOW | RTLD_DEEPBIND);
    ((void (*)(void))dlsym(library, "runtime_yield_for_ever"))();
}

void spin_with_all_signals_blocked(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    spin_for_nobody();
}

static void *join_first_thread(void *first)
{
    pthread_join((pthread_t)first, NULL);
    return NULL;
}

static void *join_a_joiner(void *first)
{
    return join_first_thread((void *)spawn(join_first_thread, first));
}

void ring_of_joins(void)
{
    spawn(tick_for_ever, NULL);
    pthread_join(spawn(join_a_joiner, (void *)pthread_self()), NULL);
}

static char *hanging_child[] = {"./host", "main", "lock_twice", NULL};

void spawn_with_empty_environment(void)
{
    posix_spawn(NULL, hanging_child[0], NULL, NULL, hanging_child, (char *[]){NULL});
    wait(NULL);
}

void exec_with_another_preload(void)
{
    execve(hanging_child[0], hanging_child, (char *[]){"LD_PRELOAD=libm.so.6", NULL});
}

void system_after_clearenv(void)
{
    clearenv();
    exit(system("./host main lock_twice"));
}

void orphaned_grandchild(void)
{
    if (fork() == 0) {
        setsid();
        if (fork() == 0)
            lock_twice();
        _exit(0);
    }
    tick_for_ever(NULL);
}

void crash(void)
{
    *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 0;
}

static int crash_unannounced(void *unused)
{
    (void)unused;
    crash();
    return 0;
}

/* No hook sees this thread start. */
void crash_on_c11_thread(void)
{
    thrd_t thread;
    if (thrd_create(&thread, crash_unannounced, NULL) == thrd_success)
        tick_for_ever(NULL);
}

void sleep_for_ever(void)
{
    tick_for_ever(NULL);
}

void ring_that_may_not_be_inspected(void)
{
    prctl(PR_SET_DUMPABLE, 0);
    ring_of_five_beside_busy_threads();
}

/* Nearly every stop lands in here, and not in the loop. */
static __attribute__((noinline)) int was_taken(atomic_int *lock)
{
    return atomic_exchange(lock, 1);
}

static void log_under_spin_lock(int signal_to_raise)
{
    static atomic_int busy;
    while (was_taken(&busy))
        ;
    (void)raise(signal_to_raise);
    busy = 0;
}

void handler_spins_on_interrupted_lock(void)
{
    (void)signal(SIGUSR1, log_under_spin_lock);
    log_under_spin_lock(SIGUSR1);
}
