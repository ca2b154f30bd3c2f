/* Opens each argument and goes on if that fails; "?NAME" only asks whether NAME is loaded. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        int asks = argv[i][0] == '?';
        void *library = dlopen(argv[i] + asks, RTLD_NOW | (asks ? RTLD_NOLOAD : 0));
        if (!library && !asks)
            puts(dlerror());
        int (*start_openmp)(void) = library ? dlsym(library, "omp_get_max_threads") : NULL;
        if (start_openmp)
            start_openmp();
    }
    return 0;
}
