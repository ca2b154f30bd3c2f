/* Scenarios that check that nothing was done to them. Each exits 0 if so. */
#include "scenario.h"
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>

enum { LARGE = 16 << 20 };

static char buffer[LARGE];
static volatile sig_atomic_t traps;

static void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "not so: %s\n", what);
        _exit(1);
    }
}

static time_t in_seconds(int count)
{
    return time(NULL) + count;
}

static void fill_buffer(void)
{
    require(getrandom(buffer, LARGE, 0) == LARGE, "getrandom is whole");
}

void random_bytes_come_whole(void)
{
    for (time_t end = in_seconds(5); time(NULL) < end;)
        fill_buffer();
}

void a_forked_child_gets_random_bytes_whole(void)
{
    int status = 1;
    pthread_detach(spawn(tick_for_ever, NULL));
    if (fork() == 0) {
        random_bytes_come_whole();
        _exit(0);
    }
    wait(&status);
    require(status == 0, "the child passed");
}

void a_socket_takes_each_write_whole(void)
{
    int ends[2];
    require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "socketpair");
    if (fork() == 0) {
        close(ends[0]);
        while (recv(ends[1], buffer, LARGE, 0) > 0)
            ;
        _exit(0);
    }
    for (time_t end = in_seconds(5); time(NULL) < end;)
        require(send(ends[0], buffer, LARGE, 0) == LARGE, "send is whole");
    close(ends[0]);
    wait(NULL);
}

/* Its stack is the same while it computes and while it is in the kernel. */
void work_in_registers_and_long_calls_alternate(void)
{
    for (int round = 0; round < 12; round++) {
        for (long i = 0; i < 400000000; i++)
            __asm__ volatile("");
        require(getrandom(buffer, LARGE, 0) == LARGE, "getrandom is whole");
    }
}

static long sleeps_so_far(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* So rare and short are its calls that they may never show as system time. */
void work_between_rare_calls_is_never_stopped(void)
{
    long before = sleeps_so_far();
    for (int round = 0; round < 40; round++) {
        for (long i = 0; i < 100000000; i++)
            __asm__ volatile("");
        require(getrandom(buffer, 16384, 0) == 16384, "getrandom is whole");
    }
    require(sleeps_so_far() == before, "no stop");
}

void yields_and_long_calls_alternate(void)
{
    for (time_t end = in_seconds(5); time(NULL) < end;) {
        sched_yield();
        fill_buffer();
    }
}

/* A stop would count as a sleep. */
void work_is_never_stopped(void)
{
    long before = sleeps_so_far();
    volatile long count = 0;
    for (time_t end = in_seconds(5); time(NULL) < end;)
        count++;
    require(sleeps_so_far() == before, "no stop");
}

/* It leaves the stack as it was, which Arm's time() does not. */
static time_t seconds_unseen(void)
{
#ifdef __aarch64__
    long count = 0, frequency = 0;
    __asm__ volatile("mrs %0, cntvct_el0; mrs %1, cntfrq_el0" : "=r"(count), "=r"(frequency));
    return count / frequency;
#else
    return time(NULL);
#endif
}

/* Looks like a spin from outside, so the watcher steps through it. */
static void yield_for_a_while(void)
{
    for (time_t end = seconds_unseen() + 5; seconds_unseen() < end;)
        sched_yield();
}

static void count_trap(int unused)
{
    (void)unused;
    traps++;
}

void an_ignored_sigtrap_stays_ignored(void)
{
    (void)signal(SIGTRAP, SIG_IGN);
    yield_for_a_while();
    require(signal(SIGTRAP, SIG_IGN) == SIG_IGN, "still ignored");
}

static void block_trap(void)
{
    sigset_t trap;
    sigemptyset(&trap);
    sigaddset(&trap, SIGTRAP);
    sigprocmask(SIG_BLOCK, &trap, NULL);
}

void a_blocked_sigtrap_stays_blocked_and_keeps_its_handler(void)
{
    sigset_t blocked;
    (void)signal(SIGTRAP, count_trap);
    block_trap();
    long before = sleeps_so_far();
    for (time_t end = in_seconds(60); sleeps_so_far() == before && time(NULL) < end;)
        yield_for_a_while();
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    require(sleeps_so_far() > before + 1, "it was stepped");
    require(sigismember(&blocked, SIGTRAP), "still blocked");
    require(signal(SIGTRAP, SIG_DFL) == count_trap && !traps, "the handler is kept, and never ran");
}

void a_pending_sigtrap_stays_pending(void)
{
    sigset_t pending;
    block_trap();
    (void)raise(SIGTRAP);
    yield_for_a_while();
    sigpending(&pending);
    require(sigismember(&pending, SIGTRAP), "still pending");
}

static int status_of_child(void (*body)(void))
{
    int status = 0;
    if (fork() == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        body();
        _exit(0);
    }
    wait(&status);
    return status;
}

#ifdef __x86_64__
static void run_int1(void)
{
    __asm__ volatile(".byte 0xf1");
}

static void set_trap_flag(void)
{
    alarm(10);
    __asm__ volatile("pushf; orl $0x100, (%rsp); popf; nop");
}

void its_own_traps_kill_it(void)
{
    require(WTERMSIG(status_of_child(run_int1)) == SIGTRAP, "int1 kills");
    require(WTERMSIG(status_of_child(set_trap_flag)) == SIGTRAP, "the trap flag kills");
}
#else
static void run_brk(void)
{
    __builtin_trap();
}

void its_own_traps_kill_it(void)
{
    require(WTERMSIG(status_of_child(run_brk)) == SIGTRAP, "brk kills");
}
#endif

static char script[] = "/tmp/initwatch-script-XXXXXX";

static void write_script(const char *text)
{
    int file = mkstemp(script);
    require(write(file, text, strlen(text)) > 0 && fchmod(file, 0700) == 0 && close(file) == 0,
            "the script is written");
}

static void exit_1_if_locked(void)
{
    struct flock lock = {.l_type = F_WRLCK};
    _exit(fcntl(open(script, O_RDONLY), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK);
}

/* A script that must not run twice at once locks itself. */
void a_lock_on_a_program_outlasts_its_start(void)
{
    write_script("#!/bin/sh\n");
    int file = open(script, O_RDONLY);
    require(fcntl(file, F_SETLK, &(struct flock){.l_type = F_RDLCK}) == 0, "locked");
    require(posix_spawn(NULL, script, NULL, NULL, (char *[]){script, NULL}, environ) == 0, "spawn");
    wait(NULL);
    int status = status_of_child(exit_1_if_locked);
    unlink(script);
    require(WEXITSTATUS(status) == 1, "still locked");
    require(lseek(file, 0, SEEK_CUR) == 0, "not read from");
}

#ifdef __x86_64__ /* Arm has only the newer version. */
__typeof__(posix_spawn) oldest_spawn;
__asm__(".symver oldest_spawn, posix_spawn@GLIBC_2.2.5");

void each_version_of_posix_spawn_is_itself(void)
{
    write_script("exit 0\n");
    char *arguments[] = {script, NULL};
    int oldest = oldest_spawn(NULL, script, NULL, NULL, arguments, environ);
    int newest = posix_spawn(NULL, script, NULL, NULL, arguments, environ);
    while (wait(NULL) > 0)
        ;
    unlink(script);
    require(oldest == 0, "the oldest runs a script without #!");
    require(newest != 0, "the newest refuses it");
}
#endif

void glibc_is_found_by_a_hooked_function(void)
{
    Dl_info hooked, other;
    require(dladdr((void *)pthread_create, &hooked) && dladdr((void *)pthread_detach, &other) &&
                hooked.dli_fbase == other.dli_fbase,
            "one library has both");
}

/* An alarm, a fork and an exit are each recorded with the time. */
void the_time_stamp_counter_may_be_forbidden(void)
{
    int status = -1;
    if (prctl(PR_SET_TSC, PR_TSC_SIGSEGV) != 0)
        abort();
    alarm(1000);
    alarm(0);
    pid_t child = fork();
    if (child == 0)
        exit(0);
    if (waitpid(child, &status, 0) != child || status != 0)
        abort();
}

/* The kernel fails this call at a stop, and does not start it again by itself. */
void epoll_waits_for_sigusr1(void)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    sigprocmask(SIG_BLOCK, &wanted, NULL);
    int poller = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    epoll_ctl(poller, EPOLL_CTL_ADD, signalfd(-1, &wanted, 0), &event);
    require(epoll_wait(poller, &event, 1, -1) == 1, "the wait ends with its event");
}
