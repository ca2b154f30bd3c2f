/* The two ways in which an OpenMP runtime comes to a tool. */
#include <dlfcn.h>

void *ompt_start_tool(unsigned version, const char *runtime);

void start_by_slot(unsigned version)
{
    ompt_start_tool(version, "test");
}

void start_by_dlsym(unsigned version)
{
    ((__typeof__(&ompt_start_tool))dlsym(RTLD_DEFAULT, "ompt_start_tool"))(version, "test");
}
