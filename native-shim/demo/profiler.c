/* Stands in for a profiler SDK, which looks for its clients as soon as OpenMP starts it. */
#include <dlfcn.h>
#include <stddef.h>

void *profiler_client;

void *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)version, (void)runtime;
    profiler_client = dlopen("libframework.so", RTLD_LAZY | RTLD_NOLOAD);
    return NULL;
}
