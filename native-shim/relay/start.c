/* With start.S, stands in for glibc's start files, which tie a program to a version of glibc. */
#include <stdlib.h>

int main(int argc, char **argv, char **environment);
int __libc_start_main(__typeof__(&main) main, int argc, char **argv, void (*init)(void),
                      void (*fini)(void), void (*loader_fini)(void), void *stack_end);

void start_app(long *stack)
{
    exit(__libc_start_main(main, (int)stack[0], (char **)(stack + 1), NULL, NULL, NULL, stack));
}
