/* The beginning of the end: a call of exit, or the return from main. */
#include "glibc/real.h"
#include "thread/record.h"

static main_function *program_main;

EXPORT void exit(int status)
{
    activity_begin(ACTIVITY_EXIT, STACK_POINTER, CALLER, 0, status, NULL);
    REAL(exit)(status);
    __builtin_unreachable();
}

static int run_main(int argc, char **argv, char **environment)
{
    real_notice_redirection();
    int status = program_main(argc, argv, environment);
    activity_begin(ACTIVITY_EXIT, STACK_POINTER, 0, 0, status, NULL);
    return status;
}

EXPORT int __libc_start_main(main_function *main, int argc, char **argv, void *init, void *fini,
                             void *loader_fini, void *stack_end)
{
    program_main = main;
    return REAL(__libc_start_main)(run_main, argc, argv, init, fini, loader_fini, stack_end);
}
