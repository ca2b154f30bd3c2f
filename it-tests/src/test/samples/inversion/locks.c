/* Takes two locks in either order. */
#include <pthread.h>
#include <stdio.h>

#ifdef REVISED
/* Moves every function, lock and line. */
char table[8192] = {1};
void print_table(void)
{
    puts(table);
}
#endif

#ifdef OTHER_LOCKS
#define accounts_lock invoices_lock
#endif

static pthread_mutex_t accounts_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t journal_lock = PTHREAD_MUTEX_INITIALIZER;

void transfer(void (*between)(void))
{
    pthread_mutex_lock(&accounts_lock);
    between();
    pthread_mutex_lock(&journal_lock);
    pthread_mutex_unlock(&journal_lock);
    pthread_mutex_unlock(&accounts_lock);
}

void audit(void (*between)(void))
{
    pthread_mutex_lock(&journal_lock);
    between();
    pthread_mutex_lock(&accounts_lock);
    pthread_mutex_unlock(&accounts_lock);
    pthread_mutex_unlock(&journal_lock);
}
