#include "glibc/handle.h"
#include "glibc/real.h"

/* Only glibc's own pthread_self is known to be safe in a hook or a signal's handler. */
uintptr_t handle_from_glibc(void)
{
    static uintptr_t below_thread_pointer;
    if (!below_thread_pointer) {
        __typeof__(&pthread_self) ask = (__typeof__(ask))real_find_in_glibc("pthread_self");
        uintptr_t handle = ask ? ask() : 0;
        if (!handle)
            return 0;
        below_thread_pointer = machine_thread_pointer() - handle;
    }
    return machine_thread_pointer() - below_thread_pointer;
}
