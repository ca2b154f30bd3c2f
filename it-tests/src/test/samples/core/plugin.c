/* Calls the function of the ledger that PLUGIN_CALLS names. */
#include "../../c/scenario.h"

__attribute__((constructor)) static void plugin_setup(void)
{
    puts("ready");
    fflush(stdout);
    ((void (*)(void))dlsym(RTLD_DEFAULT, getenv("PLUGIN_CALLS")))();
    puts("set up");
}
