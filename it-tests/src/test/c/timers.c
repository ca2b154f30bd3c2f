/* Cycles beside alarms, timers and signal handlers. Those named "..._ends_..." finish. */
#include "scenario.h"
#include <sys/syscall.h>
#include <sys/time.h>

enum { SECONDS = LONG_MILLISECONDS / 1000 + 1 };

static pthread_mutex_t first, second;
static atomic_int arrived;
static sem_t go;

static void leave(int unused)
{
    (void)unused;
    _exit(0);
}

static void do_nothing(int unused)
{
    (void)unused;
}

static void lock_first_twice(void)
{
    pthread_mutex_lock(&first);
    pthread_mutex_lock(&first);
}

static struct itimerval every(long milliseconds)
{
    return (struct itimerval){{0, milliseconds * 1000}, {0, milliseconds * 1000}};
}

void setitimer_ends_a_cycle(void)
{
    (void)signal(SIGALRM, leave);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {SECONDS, 0}}, NULL);
    lock_first_twice();
}

void an_alarm_by_syscall_ends_a_cycle(void)
{
#ifdef SYS_alarm
    syscall(SYS_alarm, SECONDS);
#else
    syscall(SYS_setitimer, ITIMER_REAL, &(struct itimerval){.it_value = {SECONDS, 0}}, NULL);
#endif
    (void)signal(SIGALRM, leave);
    lock_first_twice();
}

static timer_t start_timer(struct sigevent event, long seconds)
{
    timer_t timer;
    struct itimerspec when = {0};
    clock_gettime(CLOCK_REALTIME, &when.it_value);
    when.it_value.tv_sec += seconds;
    if (timer_create(CLOCK_REALTIME, &event, &timer) != 0 ||
        timer_settime(timer, TIMER_ABSTIME, &when, NULL) != 0)
        abort();
    return timer;
}

void a_posix_timer_ends_a_cycle(void)
{
    (void)signal(SIGUSR2, leave);
    start_timer((struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR2}, SECONDS);
    lock_first_twice();
}

void one_of_many_timers_ends_a_cycle(void)
{
    for (int i = 0; i < 64; i++)
        timer_delete(start_timer((struct sigevent){.sigev_notify = SIGEV_NONE}, 1000));
    a_posix_timer_ends_a_cycle();
}

static void leave_on_thread(union sigval unused)
{
    leave(unused.sival_int);
}

void a_timer_thread_ends_a_cycle(void)
{
    start_timer(
        (struct sigevent){.sigev_notify = SIGEV_THREAD, .sigev_notify_function = leave_on_thread},
        SECONDS);
    lock_first_twice();
}

static void *await_alarm(void *alarm_only)
{
    int number = 0;
    sigwait(alarm_only, &number);
    _exit(0);
}

void sigwait_ends_a_cycle(void)
{
    static sigset_t alarm_only;
    sigaddset(&alarm_only, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm_only, NULL);
    spawn(await_alarm, &alarm_only);
    alarm(SECONDS);
    lock_first_twice();
}

static int *ticks;

static void leave_after_many(int number)
{
    if (++*ticks == 20 * (SECONDS + 2))
        leave(number);
}

void a_count_of_ticks_ends_a_cycle(void)
{
    struct itimerval often = every(50);
    ticks = calloc(1, sizeof *ticks);
    (void)signal(SIGALRM, leave_after_many);
    setitimer(ITIMER_REAL, &often, NULL);
    lock_first_twice();
}

static void *set_alarm_late(void *unused)
{
    nap(300);
    alarm(SECONDS);
    return unused;
}

void a_later_alarm_ends_a_cycle(void)
{
    (void)signal(SIGALRM, leave);
    spawn(set_alarm_late, NULL);
    lock_first_twice();
}

void lock_twice_with_a_handler(void)
{
    (void)signal(SIGALRM, leave);
    lock_first_twice();
}

void an_alarm_from_before_exec_ends_a_cycle(void)
{
    alarm(SECONDS);
    execl("./host", "./host", "main", "lock_twice_with_a_handler", NULL);
}

void cycle_after_an_alarm_did_nothing(void)
{
    (void)signal(SIGALRM, do_nothing);
    alarm(2);
    lock_first_twice();
}

static void set_again(int unused)
{
    (void)unused;
    ualarm(400000, 0);
}

void cycle_under_an_alarm_that_only_sets_itself_again(void)
{
    (void)signal(SIGALRM, set_again);
    set_again(0);
    lock_first_twice();
}

void cycle_after_an_alarm_was_cancelled(void)
{
    alarm(1000);
    alarm(0);
    lock_twice_with_a_handler();
}

void cycle_after_a_timer_was_deleted(void)
{
    timer_delete(
        start_timer((struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGALRM}, 1000));
    lock_twice_with_a_handler();
}

void cycle_under_an_alarm_without_a_handler(void)
{
    alarm(1000);
    lock_first_twice();
}

void cycle_in_a_child_of_the_process_with_the_alarm(void)
{
    alarm(1000);
    if (fork() == 0)
        lock_twice_with_a_handler();
    wait(NULL);
}

void cycle_under_a_distant_alarm(void)
{
    alarm(1000);
    lock_twice_with_a_handler();
}

static void *take_in_other_order(void *unused)
{
    pthread_mutex_lock(&second);
    meet(&arrived, 2);
    pthread_mutex_lock(&first);
    return unused;
}

void cycle_under_ticks_that_change_nothing(void)
{
    struct itimerval often = every(20);
    (void)signal(SIGALRM, do_nothing);
    setitimer(ITIMER_REAL, &often, NULL);
    spawn(take_in_other_order, NULL);
    pthread_mutex_lock(&first);
    meet(&arrived, 2);
    pthread_mutex_lock(&second);
}

static void post(int unused)
{
    (void)unused;
    sem_post(&go);
}

static void *stand_behind(void *unused)
{
    pthread_mutex_lock(&first);
    pthread_mutex_unlock(&first);
    return unused;
}

/* The signal comes from a process that is not its child, and it holds another thread up. */
void a_handler_ends_a_wait(void)
{
    int number = atoi(getenv("SIGNAL"));
    pid_t waiter = getpid();
    if (fork() == 0) {
        if (fork() == 0) {
            nap(LONG_MILLISECONDS);
            kill(waiter, number);
        }
        _exit(0);
    }
    wait(NULL);
    (void)signal(number, post);
    pthread_mutex_lock(&first);
    pthread_detach(spawn(stand_behind, NULL));
    while (sem_wait(&go) != 0)
        ;
    pthread_mutex_unlock(&first);
}
