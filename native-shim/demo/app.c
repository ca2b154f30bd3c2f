/* The demo: the founding livelock in miniature. This is the Python that imports the framework. */
#include <dlfcn.h>

int main(int argc, char **argv)
{
    return argc >= 2 && dlopen(argv[1], RTLD_NOW) ? 0 : 1;
}
