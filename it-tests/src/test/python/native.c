/* What the Python programs call. It needs no header of Python's, so one build serves all. */
#include <pthread.h>
#include <unistd.h>

int PyGILState_Ensure(void);
void PyGILState_Release(int state);

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

void lock_table(void)
{
    pthread_mutex_lock(&table_lock);
}

void unlock_table(void)
{
    pthread_mutex_unlock(&table_lock);
}

int call_back(int (*function)(void))
{
    return function() + 1;
}

void doze(void)
{
    for (;;)
        sleep(1000);
}

void churn(void)
{
    for (volatile unsigned long turns = 0;; turns++) {
    }
}

static void *notify(void *unused)
{
    PyGILState_Release(PyGILState_Ensure());
    return unused;
}

void notify_and_join(void)
{
    pthread_t notifier;
    pthread_create(&notifier, NULL, notify, NULL);
    pthread_join(notifier, NULL);
}
