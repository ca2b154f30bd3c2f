/* Orders under ever more locks, as a training loop makes them under the nodes of its graph. */
#include "scenario.h"

enum { NODES = 6000 };

static pthread_mutex_t north, south, driver, nodes[NODES];
static sem_t step_done, permit;
static atomic_int stage;

#define FOUR_TIMES(code) code code code code

/* Each copy of the call is an order of its own. */
static void launch_under(pthread_mutex_t *node)
{
    pthread_mutex_lock(node);
    FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(pthread_mutex_lock(&driver); pthread_mutex_unlock(&driver);)))
    pthread_mutex_unlock(node);
}

static void *reverse_at_last(void *awaited)
{
    meet(&stage, 2);
    if (awaited)
        sem_wait(awaited);
    nest(&south, &north);
    return NULL;
}

static void train_then_nest(int node_count, sem_t *awaited)
{
    pthread_t other = spawn(reverse_at_last, awaited);
    for (int step = 0; step < NODES; step++) {
        launch_under(&nodes[step % node_count]);
        sem_post(&step_done);
    }
    nest(&north, &south);
    sem_post(&permit);
    stage++;
    pthread_join(other, NULL);
}

void an_order_after_a_crowd_of_new_ones(void)
{
    train_then_nest(NODES, NULL);
}

void an_order_after_a_crowd_that_repeats(void)
{
    train_then_nest(300, NULL);
}

void a_signal_between_orders_after_a_crowd(void)
{
    train_then_nest(NODES, &permit);
}
