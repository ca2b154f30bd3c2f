#include "libcxx.h"
#include <stdlib.h>

void cxx_lock(pthread_mutex_t *mutex)
{
    if (pthread_mutex_lock(mutex) != 0)
        abort();
}

void cxx_call_once(unsigned long *flag, void *argument, void (*routine)(void *))
{
    if (*flag)
        return;
    *flag = 1;
    routine(argument);
    *flag = ~0UL;
}
