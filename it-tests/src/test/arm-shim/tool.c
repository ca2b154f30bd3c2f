#include <stddef.h>

unsigned offered_version;

void *ompt_start_tool(unsigned version, const char *runtime)
{
    (void)runtime;
    offered_version = version;
    return NULL;
}
