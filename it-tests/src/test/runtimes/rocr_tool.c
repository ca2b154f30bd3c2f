/* A tool for HSA_TOOLS_LIB that does nothing. */
#include <stdbool.h>

bool OnLoad(void)
{
    return true;
}
