/* A library with a constructor; with -DTOOL=0 or 1, a profiler that declines or accepts. */
#include <stddef.h>

int revision;

__attribute__((constructor)) static void start(void)
{
    revision = REVISION;
}

#ifdef TOOL
static int initialize(void *lookup, int device, void *data)
{
    return 1;
}

static void finalize(void *data)
{
}

void *ompt_start_tool(unsigned version, const char *runtime)
{
    static void *result[] = {initialize, finalize, NULL};
    return TOOL ? result : NULL;
}
#endif
