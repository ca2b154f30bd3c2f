/* Scenarios that look stuck for a while, and finish. */
#include "scenario.h"
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <setjmp.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

static pthread_mutex_t baton;
static sem_t go;
static atomic_int flag;

static void *need_loader(void *unused)
{
    return dlsym(RTLD_DEFAULT, "puts") ? unused : NULL;
}

static void *post_later(void *semaphore)
{
    nap(LONG_MILLISECONDS);
    sem_post(semaphore);
    return NULL;
}

void another_thread_posts(void)
{
    pthread_detach(spawn(need_loader, NULL));
    pthread_detach(spawn(post_later, &go));
    sem_wait(&go);
}

static void *share(void)
{
    return mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

void another_process_posts(void)
{
    sem_t *shared = share();
    sem_init(shared, 1, 0);
    if (fork() == 0)
        _exit(post_later(shared) != NULL);
    sem_wait(shared);
}

void another_process_ends_a_spin(void)
{
    atomic_int *shared = share();
    if (fork() == 0) {
        nap(LONG_MILLISECONDS);
        *shared = 1;
        _exit(0);
    }
    while (!*shared)
        ;
}

void another_process_unlocks(void)
{
    pthread_mutex_t *shared = share();
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(shared, &attributes);
    pthread_mutex_lock(shared);
    pthread_detach(spawn(tick_for_ever, NULL));
    if (fork() == 0)
        _exit(pthread_mutex_lock(shared));
    nap(LONG_MILLISECONDS);
    pthread_mutex_unlock(shared);
    wait(NULL);
}

void a_pipe_delivers(void)
{
    int ends[2];
    char byte = 0;
    if (pipe(ends) != 0)
        abort();
    if (fork() == 0) {
        nap(LONG_MILLISECONDS);
        _exit(write(ends[1], &byte, 1) != 1);
    }
    pthread_detach(spawn(need_loader, NULL));
    if (read(ends[0], &byte, 1) != 1)
        abort();
}

static struct timespec in_a_while(void)
{
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec += LONG_MILLISECONDS / 1000;
    return limit;
}

void a_cycle_times_out(void)
{
    struct timespec limit = in_a_while();
    pthread_t thread = spawn(need_loader, NULL);
    if (pthread_timedjoin_np(thread, NULL, &limit) != 0)
        pthread_detach(thread);
}

static void post_and_flag(int unused)
{
    (void)unused;
    flag = 1;
    sem_post(&go);
}

void a_timer_posts(void)
{
    (void)signal(SIGALRM, post_and_flag);
    alarm(LONG_MILLISECONDS / 1000);
    while (sem_wait(&go) != 0)
        ;
}

void a_timer_ends_a_spin(void)
{
    (void)signal(SIGALRM, post_and_flag);
    alarm(LONG_MILLISECONDS / 1000);
    while (!flag)
        ;
}

static void signal_parent_later(int first, int second)
{
    if (fork() == 0) {
        kill(getppid(), first);
        nap(LONG_MILLISECONDS);
        _exit(kill(getppid(), second));
    }
}

static void *idle(void *unused)
{
    static pthread_cond_t work = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&baton);
    for (;;)
        pthread_cond_wait(&work, &baton);
    return unused;
}

void a_server_idles_until_sigterm(void)
{
    (void)signal(SIGTERM, post_and_flag);
    signal_parent_later(0, SIGTERM);
    spawn(idle, NULL);
    spawn(idle, NULL);
    while (sem_wait(&go) != 0)
        ;
}

void the_process_is_stopped(void)
{
    pthread_detach(spawn(post_later, &go));
    signal_parent_later(SIGSTOP, SIGCONT);
    sem_wait(&go);
}

void a_spin_watches_the_clock(void)
{
    for (time_t end = time(NULL) + LONG_MILLISECONDS / 1000 + 1; time(NULL) < end;)
        sched_yield();
}

static volatile long counted;
static volatile long count_limit = 1L << 62;

/* Lowers the limit from outside, where no probe can see that anything might. */
static void stop_counting_later(void)
{
    FILE *memory = fopen("/proc/self/mem", "r+");
    if (memory && fork() == 0) {
        long zero = 0;
        nap(LONG_MILLISECONDS);
        _exit(pwrite(fileno(memory), &zero, sizeof zero, (off_t)&count_limit) != sizeof zero);
    }
}

void a_loop_counts_in_memory(void)
{
    stop_counting_later();
    while (count_limit)
        __atomic_add_fetch(&counted, 1, __ATOMIC_RELAXED);
}

void a_loop_counts_in_floating_point(void)
{
    stop_counting_later();
    for (double sum = 1; count_limit && sum > 0;)
        sum += 0.5;
}

static void *unlock_later(void *unused)
{
    nap(LONG_MILLISECONDS);
    pthread_mutex_unlock(&baton);
    return unused;
}

void a_mutex_is_handed_over(void)
{
    pthread_mutex_lock(&baton);
    pthread_detach(spawn(unlock_later, NULL));
    pthread_mutex_lock(&baton);
    pthread_mutex_unlock(&baton);
}

static void lock_baton(void)
{
    pthread_mutex_lock(&baton);
}

static void *use_baton(void *unused)
{
    pthread_mutex_lock(&baton);
    pthread_mutex_unlock(&baton);
    return unused;
}

void a_child_still_has_its_own_lock(void)
{
    pthread_detach(spawn(tick_for_ever, NULL));
    pthread_atfork(lock_baton, NULL, NULL);
    if (fork() == 0) {
        pthread_t user = spawn(use_baton, NULL);
        nap(LONG_MILLISECONDS);
        pthread_mutex_unlock(&baton);
        _exit(pthread_join(user, NULL));
    }
    wait(NULL);
}

/* Being stopped by ptrace would make epoll_wait fail. */
void work_and_epoll_alternate(void)
{
    int poller = epoll_create1(0);
    struct epoll_event event;
    for (time_t end = time(NULL) + LONG_MILLISECONDS / 1000 + 1; time(NULL) < end;) {
        for (volatile int i = 0; i < 3000000; i++)
            ;
        if (epoll_wait(poller, &event, 1, 1) != 0)
            exit(errno);
    }
}

void openmp_regions_follow_each_other(void)
{
    for (time_t end = time(NULL) + LONG_MILLISECONDS / 1000 + 1; time(NULL) < end;) {
#pragma omp parallel num_threads(2)
        for (int i = 0; i < 10; i++) {
#pragma omp barrier
        }
    }
}

void an_openmp_worker_is_slow(void)
{
    pthread_t main_thread = pthread_self();
    pthread_detach(spawn(need_loader, NULL));
#pragma omp parallel num_threads(3)
    if (!pthread_equal(pthread_self(), main_thread))
        nap(LONG_MILLISECONDS);
}

static atomic_long *turn;

static void *take_odd_turns(void *unused)
{
    for (long mine = 1; *turn >= 0; mine += 2) {
        while (*turn >= 0 && *turn != mine)
            sched_yield();
        atomic_compare_exchange_strong(turn, &(long){mine}, mine + 1);
    }
    return unused;
}

/* Each thread is a perfect spin for as long as the other is off its CPU. */
void two_threads_pass_a_turn_on_the_heap(void)
{
    turn = calloc(1, sizeof *turn);
    pthread_detach(spawn(take_odd_turns, NULL));
    for (time_t end = time(NULL) + 5; *turn % 64 || time(NULL) < end;) {
        for (++*turn; *turn % 2;)
            sched_yield();
    }
    *turn = -1;
}

static void *nap_and_end(void *unused)
{
    nap(LONG_MILLISECONDS);
    return unused;
}

/* In a pid namespace of its own, the joining thread has id 2. */
static void *join_a_napper(void *unused)
{
    pthread_join(spawn(nap_and_end, NULL), NULL);
    return unused;
}

void joins_in_a_row(void)
{
    pthread_join(spawn(join_a_napper, NULL), NULL);
}

static void *count_under_lock(void *unused)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static pthread_cond_t counted_on = PTHREAD_COND_INITIALIZER;
    for (int i = 0; i < 100; i++) {
        pthread_once(&once, tzset);
        pthread_mutex_lock(&baton);
        counted++;
        pthread_cond_signal(&counted_on);
        pthread_mutex_unlock(&baton);
        free(strdup("for a heap profiler"));
    }
    return unused;
}

void two_threads_count(void)
{
    pthread_t other = spawn(count_under_lock, NULL);
    count_under_lock(NULL);
    pthread_join(other, NULL);
    printf("counted %ld\n", counted);
}

static sigjmp_buf recovery;

static void recover(int unused)
{
    (void)unused;
    siglongjmp(recovery, 1);
}

void a_fault_is_handled(void)
{
    if (signal(SIGSEGV, recover) != SIG_DFL)
        abort();
    if (!sigsetjmp(recovery, 1))
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 0;
}

void a_child_spins_until_it_is_killed(void)
{
    pid_t child = fork();
    if (child == 0)
        for (;;)
            sched_yield();
    nap(2L * LONG_MILLISECONDS);
    kill(child, SIGKILL);
}

void a_tight_address_space_is_enough(void)
{
    setrlimit(RLIMIT_AS, &(struct rlimit){32 << 20, 32 << 20});
    exit(malloc(8 << 20) ? 0 : 1);
}

static struct sock_filter only_exit[] = {
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
};
static struct sock_fprog filter = {sizeof only_exit / sizeof *only_exit, only_exit};

static void work_if_installed(long result)
{
    use_baton(need_loader(NULL));
    exit(result != 0 || !dlopen(NULL, RTLD_NOW));
}

void seccomp_by_prctl(void)
{
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    work_if_installed(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
}

void seccomp_by_syscall(void)
{
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    work_if_installed(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter));
}
