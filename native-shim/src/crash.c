#include "crash.h"
#include "loads.h"
#include "objects.h"
#include "real.h"

enum { STACK_BYTES = 128 << 10, WORD_LIMIT = 2048, FIXED_VALUES = 4 + MACHINE_REGISTERS };

/* As the kernel has it, which is not as libc does. */
struct kernel_action {
    uintptr_t handler;
    unsigned long flags;
    uintptr_t restorer;
    uint64_t mask;
};

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
static const struct kernel_action fatal;

/* Only words that an unwinder needs, so that none of the program's data reaches the log. */
static bool is_worth_keeping(uint64_t word, uintptr_t stack)
{
    return word - stack < STACK_BYTES || objects_at(word);
}

static void record_signal(int number, const siginfo_t *info, const ucontext_t *context)
{
    static uint64_t values[FIXED_VALUES + 2 * WORD_LIMIT];
    uint64_t *registers = values + 3, *words = values + FIXED_VALUES;
    machine_registers(context, registers);
    uintptr_t stack = registers[MACHINE_STACK_REGISTER] & ~(uintptr_t)7;
    for (int i = 0; i < MACHINE_REGISTERS - 1; i++)
        registers[i] = is_worth_keeping(registers[i], stack) ? registers[i] : 0;
    size_t count = 0;
    for (uintptr_t at = stack; at < stack + STACK_BYTES && count < 2UL * WORD_LIMIT; at += 8) {
        if ((at == stack || at % PAGE_BYTES == 0) && !is_readable(at))
            break;
        if (is_worth_keeping(*(const uint64_t *)at, stack)) {
            words[count++] = at;
            words[count++] = *(const uint64_t *)at;
        }
    }
    values[0] = number;
    values[1] = info->si_code > 0 ? (uintptr_t)info->si_addr : 0;
    values[2] = MACHINE_REGISTERS;
    values[FIXED_VALUES - 1] = count;
    RECORD(KIND_FATAL_SIGNAL, .values = values, .value_count = FIXED_VALUES + count);
}

static void on_fatal_signal(int number, siginfo_t *info, void *context)
{
    static bool recorded;

    if (number == SIGBUS && info->si_code > 0 && journal_abandon(info->si_addr))
        return;
    /* A watcher that dies while it steps this thread leaves the trap of its last step behind. */
    if (number == SIGTRAP && (info->si_code == TRAP_TRACE || info->si_code == TRAP_BRKPT))
        return;
    SYSCALL(rt_sigaction, number, &fatal, 0, sizeof fatal.mask);
    if (!__atomic_exchange_n(&recorded, true, __ATOMIC_ACQ_REL))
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

static sighandler_t hide(sighandler_t handler)
{
    return (uintptr_t)handler == (uintptr_t)on_fatal_signal ? SIG_DFL : handler;
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    int result = REAL(sigaction)(number, action, before);
    if (result == 0 && before && before->sa_sigaction == on_fatal_signal) {
        before->sa_handler = SIG_DFL;
        before->sa_flags = 0;
        before->sa_restorer = NULL;
    }
    return result;
}

/* Every name under which glibc sets a handler and returns the last one. */
#define HIDING(name)                                                             \
    EXPORT sighandler_t name(int number, sighandler_t handler)                   \
    {                                                                            \
        static uintptr_t next;                                                   \
        uintptr_t set = next ? next : real_resolve(&next, #name);                \
        return hide(((sighandler_t(*)(int, sighandler_t))set)(number, handler)); \
    }

HIDING(signal)
HIDING(ssignal)
HIDING(bsd_signal)
HIDING(sysv_signal)
HIDING(__sysv_signal)
HIDING(sigset)
