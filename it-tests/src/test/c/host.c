/* Usage: host main|constructor|exit SCENARIO. Runs a function of libscenarios.so in that phase. */
#include "scenario.h"
#include <sched.h>

void in_the_programs_own_spin(void)
{
    for (;;)
        sched_yield();
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    if (strcmp(argv[1], "constructor") == 0)
        setenv("SCENARIO", argv[2], 1);
    void *library = dlopen("libscenarios.so", RTLD_NOW);
    void (*scenario)(void) = library ? (void (*)(void))dlsym(library, argv[2]) : NULL;
    if (!scenario) {
        puts(dlerror());
        return 2;
    }
    if (strcmp(argv[1], "main") == 0)
        scenario();
    if (strcmp(argv[1], "exit") == 0 && atexit(scenario) != 0)
        return 2;
    return 0;
}
