/* Stands in for an MPI library whose other ranks never come. */
#include <unistd.h>

int MPI_Barrier(void)
{
    return pause();
}
