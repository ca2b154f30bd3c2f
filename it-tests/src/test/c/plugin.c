/* Calls back into whoever loads, starts or unloads it. */
#include <stddef.h>

extern void (*plugin_on_load)(void), (*plugin_on_start)(void), (*plugin_on_unload)(void);

static void call(void (*hook)(void))
{
    if (hook)
        hook();
}

__attribute__((constructor)) static void load(void)
{
    call(plugin_on_load);
}

__attribute__((destructor)) static void unload(void)
{
    call(plugin_on_unload);
}

int InitializeInjection(void)
{
    call(plugin_on_start);
    return 1;
}

void *rocprofiler_configure(void)
{
    call(plugin_on_start);
    return NULL;
}
