/* Without vector registers, the compiler clears a large structure by calling this. It
 * is hidden, so the program never gets it. */
#include <stddef.h>

void *memset(void *to, int value, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((char *)to)[i] = (char)value;
    return to;
}
