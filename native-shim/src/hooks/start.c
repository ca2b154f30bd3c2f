/* The ways by which the loader first runs the shim, and each object that it initialises. */
#include "glibc/real.h"
#include "loader/scan.h"
#include "thread/record.h"

static void do_nothing(void)
{
}

uintptr_t route_gmon_start(void)
{
    static uintptr_t next;
    thread_prepare();
    loads_settle();
    startup_finish();
    scan_objects();
    /* Looked for once, among the first objects: only those stay loaded. */
    if (!next) {
        uintptr_t found = real_find_next("__gmon_start__");
        next = found ? found : (uintptr_t)do_nothing;
    }
    return next;
}

__attribute__((constructor)) static void start(void)
{
    thread_prepare();
    startup_finish();
    scan_objects();
}

/* AddressSanitizer refuses to start behind a preloaded library, lest that replace malloc. */
EXPORT const char *__asan_default_options(void)
{
    const char *(*next)(void) = (const char *(*)(void))real_find_next("__asan_default_options");
    const char *others = next ? next() : "";
    static char options[1024];
    char *limit = options + sizeof options;
    text_append(text_append(options, limit, "verify_asan_link_order=0:"), limit, others);
    return options;
}
