#include "thread/crash.h"
#include "glibc/objects.h"
#include "glibc/real.h"
#include "thread/thread.h"

enum { STACK_BYTES = 128 << 10, WORD_LIMIT = 2048, FIXED_VALUES = 4 + MACHINE_REGISTERS };

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
static const struct kernel_action fatal;

void (*crash_add_frames)(int pid, int tid);

/* Only words that an unwinder needs, so that none of the program's data reaches the log; else 0. */
static uint64_t kept_of(uint64_t word, uintptr_t stack)
{
    word = machine_unsigned(word);
    return word - stack < STACK_BYTES || objects_at(word) ? word : 0;
}

static void record_signal(int number, const siginfo_t *info, const ucontext_t *context)
{
    static uint64_t values[FIXED_VALUES + 2 * WORD_LIMIT];
    uint64_t *registers = values + 3, *words = values + FIXED_VALUES;
    machine_registers(context, registers);
    uintptr_t stack = registers[MACHINE_STACK_REGISTER] & ~(uintptr_t)7;
    for (int i = 0; i < MACHINE_REGISTERS - 1; i++)
        registers[i] = kept_of(registers[i], stack);
    size_t count = 0;
    for (uintptr_t at = stack; at < stack + STACK_BYTES && count < 2UL * WORD_LIMIT; at += 8) {
        if ((at == stack || at % LEAST_PAGE_BYTES == 0) && !is_readable(at))
            break;
        uint64_t word = kept_of(*(const uint64_t *)at, stack);
        if (word) {
            words[count++] = at;
            words[count++] = word;
        }
    }
    values[0] = number;
    values[1] = info->si_code > 0 ? (uintptr_t)info->si_addr : 0;
    values[2] = MACHINE_REGISTERS;
    values[FIXED_VALUES - 1] = count;
    /* The shim may never have seen this thread. */
    if (self.top)
        thread_notice_fork();
    int pid = (int)SYSCALL(getpid), tid = (int)SYSCALL(gettid);
    journal_append(
        pid, tid,
        &(struct event){KIND_FATAL_SIGNAL, .values = values, .value_count = FIXED_VALUES + count});
    if (crash_add_frames)
        crash_add_frames(pid, tid);
}

/* A watcher that dies while it steps this thread leaves the trap of its last step behind. */
static bool is_stray_step(const siginfo_t *info)
{
    uint64_t tid = SYSCALL(gettid);
    return machine_is_step(info) && journal &&
           __atomic_compare_exchange_n(&journal->stepped, &tid, 0, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE);
}

static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
    static bool recorded;

    if (number == SIGBUS && info->si_code > 0 && journal_abandon(info->si_addr))
        return;
    if (number == SIGTRAP && is_stray_step(info))
        return;
    SYSCALL(rt_sigaction, number, &fatal, 0, sizeof fatal.mask);
    if (journal && !__atomic_exchange_n(&recorded, true, __ATOMIC_ACQ_REL))
        record_signal(number, info, context);
    /* It arrives when this returns, so the core dump has the original registers and cause. */
    if (SYSCALL(rt_tgsigqueueinfo, SYSCALL(getpid), SYSCALL(gettid), number, info) != 0)
        SYSCALL(tgkill, SYSCALL(getpid), SYSCALL(gettid), number);
}

void crash_watch(void)
{
    static const struct sigaction action = {.sa_sigaction = on_fatal_signal,
                                            .sa_flags = SA_SIGINFO | SA_ONSTACK};
    /* A shim that was loaded late interposes nothing, so it could not hide its handler. */
    __typeof__(&sigaction) install = (__typeof__(install))real_find_in_glibc("sigaction");
    if (!install || !real_find_next("sigaction"))
        return;
    for (size_t i = 0; i < COUNT(fatal_signals); i++) {
        struct kernel_action before = {0};
        if (SYSCALL(rt_sigaction, fatal_signals[i], 0, &before, sizeof before.mask) == 0 &&
            !before.handler)
            install(fatal_signals[i], &action, NULL);
    }
}

void crash_unwatch(void)
{
    for (size_t i = 0; i < COUNT(fatal_signals); i++) {
        struct kernel_action now = {0};
        SYSCALL(rt_sigaction, fatal_signals[i], 0, &now, sizeof now.mask);
        if (now.handler == (uintptr_t)on_fatal_signal)
            SYSCALL(rt_sigaction, fatal_signals[i], &fatal, 0, sizeof fatal.mask);
    }
}

bool crash_is_handler(sighandler_t handler)
{
    return (uintptr_t)handler == (uintptr_t)on_fatal_signal;
}
