// Statics whose initialisers do and do not give up the GIL. It needs no header of Python's.
#include <unistd.h>

extern "C" void *PyEval_SaveThread();
extern "C" void PyEval_RestoreThread(void *state);

namespace
{
int probe_without_gil()
{
    void *state = PyEval_SaveThread();
    const int found = getpid();
    PyEval_RestoreThread(state);
    return found;
}
} // namespace

extern "C" {
int device_count()
{
    static const int count = probe_without_gil();
    return count;
}

int page_size()
{
    static const int size = getpagesize();
    return size;
}
}
