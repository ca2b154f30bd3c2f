/* Notes the program's signal handlers for the probe, and hides the shim's own. */
#include "glibc/real.h"
#include "journal/published.h"
#include "thread/crash.h"
#include "thread/timers.h"

uintptr_t initwatch_handlers[SIGNAL_COUNT];

/* A reset is not noted: /proc shows it, and a vfork child would make it in its parent's table. */
static void note_handler(int number, sighandler_t handler)
{
    if (handler == SIG_DFL || handler == SIG_IGN || handler == SIG_HOLD || number < 1 ||
        number > SIGNAL_COUNT)
        return;
    initwatch_handlers[number - 1] = (uintptr_t)handler;
    if (number == SIGALRM)
        timers_note_inherited();
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    sighandler_t handler = action ? action->sa_handler : SIG_DFL;
    int result = REAL(sigaction)(number, action, before);
    if (result != 0)
        return result;
    note_handler(number, handler);
    if (before && crash_is_handler(before->sa_handler)) {
        before->sa_handler = SIG_DFL;
        before->sa_flags = 0;
        before->sa_restorer = NULL;
    }
    return 0;
}

static sighandler_t set_handler(__typeof__(&signal) setter, int number, sighandler_t handler)
{
    sighandler_t before = setter(number, handler);
    if (before != SIG_ERR)
        note_handler(number, handler);
    return crash_is_handler(before) ? SIG_DFL : before;
}

/* sigset is deprecated, and still has callers. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* Every name under which glibc sets a handler and returns the last one. */
#define SETTER(name)                                                   \
    EXPORT sighandler_t name(int number, sighandler_t handler)         \
    {                                                                  \
        return set_handler(REAL_VERSION(name, NULL), number, handler); \
    }

SETTER(signal)
SETTER(ssignal)
SETTER(bsd_signal)
SETTER(sysv_signal)
SETTER(__sysv_signal)
SETTER(sigset)
