/* Usage: main SCENARIO [LIBRARY FUNCTION] */
#include "libcxx.h"
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern unsigned offered_version;
void __libc_free(void *block);

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER, heap = PTHREAD_MUTEX_INITIALIZER;
static unsigned long flag;
static int free_locks;

void free(void *block)
{
    if (free_locks && pthread_mutex_lock(&heap) == 0)
        pthread_mutex_unlock(&heap);
    __libc_free(block);
}

static void *need(void *found)
{
    if (!found)
        abort();
    return found;
}

static void start_a_tool_twice(const char *library, const char *function)
{
    void (*start)(unsigned) =
        (void (*)(unsigned))need(dlsym(need(dlopen(library, RTLD_LAZY)), function));
    for (unsigned version = 1; version <= 2; version++) {
        start(version);
        if (offered_version != version)
            abort();
    }
}

/* dlopen frees the last error before it takes its lock. */
static void load_with_a_hook_on_the_way(void)
{
    if (dlsym(RTLD_DEFAULT, "absent"))
        abort();
    free_locks = 1;
    need(dlopen("liblazy.so", RTLD_NOW));
    free_locks = 0;
}

static void take_mutex(void *unused)
{
    (void)unused;
    cxx_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

static void pass_flag(void)
{
    cxx_call_once(&flag, NULL, take_mutex);
}

/* Its frame leaves what dlopen had put on the stack as it is. */
static __attribute__((noinline)) void take_mutex_far_below(void)
{
    char untouched[4096];
    take_mutex(untouched);
    __asm__ volatile("" : : "r"(untouched));
}

static void load_and_then_lock(void)
{
    need(dlopen("libplugin.so", RTLD_NOW));
    take_mutex_far_below();
}

static void look_up(void)
{
    need(dlsym(RTLD_DEFAULT, "abort"));
}

static void touch_new_storage(void)
{
    char *(*own_buffer)(void) =
        (char *(*)(void))dlsym(need(dlopen("./libplugin.so", RTLD_NOW)), "own_buffer");
    cxx_lock(&heap);
    need(own_buffer());
    pthread_mutex_unlock(&heap);
}

static atomic_int first_is_done;

static void *under_mutex_afterwards(void *action)
{
    while (!first_is_done)
        usleep(1000);
    cxx_lock(&mutex);
    ((void (*)(void))action)();
    pthread_mutex_unlock(&mutex);
    return NULL;
}

/* Nothing that the shim sees puts the two in order. */
static void in_two_threads(void (*first)(void), void (*second)(void))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, under_mutex_afterwards, (void *)second) != 0)
        abort();
    first();
    first_is_done = 1;
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    if (argc == 4)
        start_a_tool_twice(argv[2], argv[3]);
    else if (strcmp(argv[1], "hook-in-load") == 0)
        load_with_a_hook_on_the_way();
    else if (strcmp(argv[1], "lock-after-load") == 0)
        in_two_threads(load_and_then_lock, look_up);
    else if (strcmp(argv[1], "flag-against-mutex") == 0)
        in_two_threads(pass_flag, pass_flag);
    else if (strcmp(argv[1], "storage") == 0)
        in_two_threads(touch_new_storage, load_with_a_hook_on_the_way);
    return 0;
}
