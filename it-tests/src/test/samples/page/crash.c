/* Crashes if it is called before its constructor has run, on a stack taller than a screen. */
#include <signal.h>

static int is_set_up;

__attribute__((constructor)) static void set_up(void)
{
    is_set_up = 1;
}

void descend(int levels)
{
    if (levels > 0)
        descend(levels - 1);
    else if (!is_set_up)
        (void)raise(SIGSEGV);
}
