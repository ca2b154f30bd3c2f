/* Faults in functions and on locks that stripping leaves without names. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t door_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t safe_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int holders, has_deposited;
static int hangs;

static void meet_if_hanging(void)
{
    holders++;
    while (hangs && holders < 2)
        usleep(1000);
}

static void *deposit(void *unused)
{
    pthread_mutex_lock(&door_lock);
    meet_if_hanging();
    pthread_mutex_lock(&safe_lock);
    pthread_mutex_unlock(&safe_lock);
    pthread_mutex_unlock(&door_lock);
    has_deposited = 1;
    return unused;
}

static void *withdraw(void *unused)
{
    while (!hangs && !has_deposited)
        usleep(1000);
    pthread_mutex_lock(&safe_lock);
    meet_if_hanging();
    pthread_mutex_lock(&door_lock);
    pthread_mutex_unlock(&door_lock);
    pthread_mutex_unlock(&safe_lock);
    return unused;
}

static void await_customers(void)
{
    pause();
}

__attribute__((constructor)) static void open_vault(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "crash") == 0)
        abort();
}

void serve(const char *mode)
{
    if (strcmp(mode, "stall") == 0)
        await_customers();
    hangs = strcmp(mode, "hang") == 0;
    pthread_t first, second;
    pthread_create(&first, NULL, deposit, NULL);
    pthread_create(&second, NULL, withdraw, NULL);
    pthread_join(first, NULL);
    pthread_join(second, NULL);
}
