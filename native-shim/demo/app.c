/* The demo: the founding livelock in miniature. This is the Python that imports the framework. */
#include <dlfcn.h>
#include <stdlib.h>

/* The demo is linked without glibc's start files, and so needs no version of glibc in particular.
 */
int __libc_start_main(int (*main)(int, char **), int argc, char **argv, void (*init)(void),
                      void (*fini)(void), void (*loader_fini)(void), void *stack_end);

static int import_framework(int argc, char **argv)
{
    return argc >= 2 && dlopen(argv[1], RTLD_NOW) ? 0 : 1;
}

void start_app(long *stack)
{
    exit(__libc_start_main(import_framework, (int)stack[0], (char **)(stack + 1), NULL, NULL, NULL,
                           stack));
}
