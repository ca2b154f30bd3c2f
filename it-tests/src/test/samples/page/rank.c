/* Rank 1 sleeps, rank 3 fails to open a library and ends, and the others wait at a barrier. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int MPI_Barrier(void);

static int solve(void)
{
    return (int)sleep(100);
}

int main(void)
{
    const char *rank = getenv("RANK");
    if (!rank)
        return 2;
    if (strcmp(rank, "3") == 0)
        return dlopen("libabsent.so", RTLD_NOW) != NULL;
    return strcmp(rank, "1") == 0 ? solve() : MPI_Barrier();
}
