#include "ledger.h"

#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor)) static void plugin_setup(void)
{
    puts("ready");
    fflush(stdout);
    if (getenv("PLUGIN_STARTS_LEDGER"))
        ledger_start();
    else
        ledger_register();
    puts("set up");
}
