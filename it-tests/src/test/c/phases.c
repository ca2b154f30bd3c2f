/* Runs the scenario that host.c asks for in this library's constructor. */
#include "scenario.h"

__attribute__((constructor)) static void run_scenario(void)
{
    const char *name = getenv("SCENARIO");
    void (*scenario)(void) = name ? (void (*)(void))dlsym(RTLD_DEFAULT, name) : NULL;
    if (scenario)
        scenario();
}
