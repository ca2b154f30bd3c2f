#include <signal.h>

__attribute__((constructor)) static void set_up(void)
{
    raise(SIGSEGV);
}
