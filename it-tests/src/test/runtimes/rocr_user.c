/* Waits for a signal of the real ROCr, which a handler sets once it has had a lock. With an
 * argument, the waiter has that lock. */
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static hsa_signal_t copied, returned;

static bool return_to_pool(hsa_signal_value_t value, void *unused)
{
    pthread_mutex_lock(&pool_lock);
    pthread_mutex_unlock(&pool_lock);
    hsa_signal_store_screlease(returned, value);
    return unused != NULL;
}

int main(int argc, char **argv)
{
    if (hsa_init() || hsa_signal_create(0, 0, NULL, &copied) ||
        hsa_signal_create(1, 0, NULL, &returned) || !argv)
        return 2;
    if (argc > 1)
        pthread_mutex_lock(&pool_lock);
    hsa_amd_signal_async_handler(copied, HSA_SIGNAL_CONDITION_EQ, 0, return_to_pool, NULL);
    hsa_signal_wait_scacquire(returned, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX,
                              HSA_WAIT_STATE_BLOCKED);
    return hsa_shut_down() != HSA_STATUS_SUCCESS;
}
