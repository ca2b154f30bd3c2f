/* Stands in for OpenBLAS, which asks OpenMP about the machine as it loads. */
int omp_get_num_places(void);

int blas_places;

__attribute__((constructor)) static void blas_init(void)
{
    blas_places = omp_get_num_places();
}
