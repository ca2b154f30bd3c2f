/* job RANKS [LIBRARY]: each rank whose digit is in RANKS opens LIBRARY, or sleeps if there is none.
 * Then all meet at a barrier. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strchr(argv[1], '0' + rank)) {
        if (argc == 2)
            sleep(100);
        else if (!dlopen(argv[2], RTLD_NOW))
            return 1;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    printf("rank %d done\n", rank);
    return MPI_Finalize();
}
