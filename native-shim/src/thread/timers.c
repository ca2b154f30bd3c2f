#include "thread/timers.h"
#include "glibc/real.h"
#include "journal/published.h"
#include "thread/record.h"

#define NANOSECONDS 1000000000L
#define NEVER (1L << 61)

struct timer initwatch_timers[INTERVAL_TIMERS + TIMER_SLOTS];
static bool any_was_set, wait_was_recorded;

static int64_t nanoseconds(int64_t seconds, int64_t rest)
{
    return seconds < NEVER / NANOSECONDS ? seconds * NANOSECONDS + rest : NEVER;
}

static int64_t now(void)
{
    struct timespec time = journal_now(CLOCK_MONOTONIC);
    return nanoseconds(time.tv_sec, time.tv_nsec);
}

/* A program that takes it with sigwait has blocked it. Otherwise it only kills. */
static bool is_alarm_handled(void)
{
    uint64_t blocked = 0;
    return initwatch_handlers[SIGALRM - 1] ||
           (SYSCALL(rt_sigprocmask, SIG_BLOCK, 0, &blocked, sizeof blocked) == 0 &&
            blocked >> (SIGALRM - 1) & 1);
}

/* setitimer's other two count CPU time, and serve profilers. */
static bool may_end_a_wait(const struct timer *timer)
{
    return timer->pid == self.pid && timer->delay &&
           (timer->interval || timer->set_at + timer->delay > now()) &&
           (timer == &initwatch_timers[ITIMER_REAL] ? is_alarm_handled()
                                                    : timer >= initwatch_timers + INTERVAL_TIMERS);
}

static void record_if_set(const struct timer *timer)
{
    if (LOAD(wait_was_recorded) && may_end_a_wait(timer)) {
        STORE(wait_was_recorded, false);
        journal_append(self.pid, self.tid, &(struct event){.kind = KIND_ALARM_SET});
    }
}

void timers_record_with_wait(void)
{
    STORE(wait_was_recorded, true);
    for (size_t i = 0; any_was_set && i < COUNT(initwatch_timers); i++)
        record_if_set(&initwatch_timers[i]);
}

static void note(struct timer *slot, int64_t handle, int64_t delay, int64_t interval)
{
    thread_prepare();
    if (!journal)
        return;
    thread_notice_fork();
    struct timer timer = {self.pid, handle, now(), delay, interval, -1};
    /* Two timers with one slot become one that lasts as long as either, and has no handle. */
    int64_t left = slot->set_at + slot->delay - timer.set_at;
    if (slot->pid == timer.pid && slot->handle != handle && slot->delay &&
        (slot->interval || left > 0)) {
        if (!delay)
            return;
        timer.handle = -1;
        timer.delay = left > delay ? left : delay;
        timer.interval = slot->interval > interval ? slot->interval : interval;
    }
    if (slot->pid == timer.pid && slot->delay && left <= 0)
        timer.pause = -left;
    *slot = timer;
    any_was_set = true;
    record_if_set(slot);
}

static void note_interval_timer(int which, const struct itimerval *setting)
{
    static const struct itimerval off;
    setting = setting ? setting : &off;
    if ((unsigned)which < INTERVAL_TIMERS)
        note(&initwatch_timers[which], 0,
             nanoseconds(setting->it_value.tv_sec, setting->it_value.tv_usec * 1000),
             nanoseconds(setting->it_interval.tv_sec, setting->it_interval.tv_usec * 1000));
}

/* Takes what the kernel says is left, as the program may have given a time of day. */
static void note_posix_timer(intptr_t handle, const struct itimerspec *left)
{
    uintptr_t slot = (handle >= 0 && handle <= INT32_MAX ? (uintptr_t)handle : mix(0, handle));
    note(&initwatch_timers[INTERVAL_TIMERS + slot % TIMER_SLOTS], handle,
         nanoseconds(left->it_value.tv_sec, left->it_value.tv_nsec),
         nanoseconds(left->it_interval.tv_sec, left->it_interval.tv_nsec));
}

void timers_note_inherited(void)
{
    struct itimerval left = {0};
    if (journal && SYSCALL(getitimer, ITIMER_REAL, &left) == 0 &&
        (left.it_value.tv_sec || left.it_value.tv_usec))
        note_interval_timer(ITIMER_REAL, &left);
}

EXPORT unsigned alarm(unsigned seconds)
{
    note(&initwatch_timers[ITIMER_REAL], 0, nanoseconds(seconds, 0), 0);
    return REAL(alarm)(seconds);
}

EXPORT useconds_t ualarm(useconds_t delay, useconds_t interval)
{
    useconds_t left = REAL(ualarm)(delay, interval);
    if (left != (useconds_t)-1)
        note(&initwatch_timers[ITIMER_REAL], 0, delay * 1000L, interval * 1000L);
    return left;
}

/* The old setting may be returned in the place of the new one, so the kernel is asked. */
static void note_set_interval_timer(int which, const struct itimerval *given)
{
    struct itimerval left = {0};
    note_interval_timer(which, SYSCALL(getitimer, which, &left) == 0 ? &left : given);
}

EXPORT int setitimer(__itimer_which_t which, const struct itimerval *setting,
                     struct itimerval *before)
{
    int result = REAL(setitimer)(which, setting, before);
    if (result == 0)
        note_set_interval_timer(which, setting);
    return result;
}

long timers_syscall(long number, long first, long second, long third, long fourth)
{
    long result = REAL(syscall)(number, first, second, third, fourth);
    if (machine_is_alarm_call(number)) {
        note(&initwatch_timers[ITIMER_REAL], 0, nanoseconds((unsigned)first, 0), 0);
    } else if (number == SYS_setitimer && result == 0) {
        note_set_interval_timer((int)first, (const struct itimerval *)second);
    } else if (result == 0) {
        struct itimerspec left = *(const struct itimerspec *)third;
        SYSCALL(timer_gettime, first, &left);
        note_posix_timer((int)first, &left);
    }
    return result;
}

/* The oldest version has another kind of handle. */
#define TIMER_SETTIME(hook, at, version)                                                  \
    EXPORT_AS(hook, "timer_settime" at version);                                          \
    EXPORT int hook(timer_t timer, int flags, const struct itimerspec *setting,           \
                    struct itimerspec *before)                                            \
    {                                                                                     \
        int result = REAL_VERSION(timer_settime, version)(timer, flags, setting, before); \
        if (result != 0)                                                                  \
            return result;                                                                \
        struct itimerspec left = *setting;                                                \
        if (!sandboxed)                                                                   \
            REAL_VERSION(timer_gettime, version)(timer, &left);                           \
        note_posix_timer((intptr_t)timer, &left);                                         \
        return 0;                                                                         \
    }

#if GLIBC_HAS_OLDER_VERSIONS
TIMER_SETTIME(versioned_oldest_timer_settime, "@", GLIBC_FIRST)
#endif
TIMER_SETTIME(versioned_older_timer_settime, "@@", GLIBC_TIMERS)
TIMER_SETTIME(versioned_timer_settime, "@", "GLIBC_2.34")
