/* The only thread of a forked child waits. The parent has a worker, which the child has not. */
#include "scenario.h"
#include <linux/futex.h>
#include <sys/syscall.h>

static pthread_mutex_t mutex;
static pthread_cond_t asked, answered, unused_so_far;
static sem_t token;
static int questions, answers;
static atomic_int flag, busy;

static void *answer(void *unused)
{
    sem_wait(&token);
    busy = 1;
    pthread_mutex_lock(&mutex);
    for (;; pthread_cond_signal(&answered)) {
        while (answers == questions)
            pthread_cond_wait(&asked, &mutex);
        answers++;
    }
    return unused;
}

static void ask(void)
{
    pthread_mutex_lock(&mutex);
    questions++;
    pthread_cond_signal(&asked);
    while (answers != questions)
        pthread_cond_wait(&answered, &mutex);
    pthread_mutex_unlock(&mutex);
}

static pid_t in_child(void (*body)(void))
{
    sem_init(&token, 0, 1);
    spawn(answer, NULL);
    ask();
    pid_t child = fork();
    if (child == 0) {
        body();
        _exit(1);
    }
    return child;
}

static void take_token(void)
{
    sem_wait(&token);
}

static void take_spin_lock(void)
{
    while (atomic_exchange(&busy, 1))
        ;
}

#define HANGS(name, body)                 \
    void name(void)                       \
    {                                     \
        waitpid(in_child(body), NULL, 0); \
    }

HANGS(child_asks_the_worker, ask)
HANGS(child_wants_the_workers_semaphore, take_token)
HANGS(child_wants_the_workers_spin_lock, take_spin_lock)

static void *fork_and_take_token(void *unused)
{
    if (fork() == 0)
        take_token();
    wait(NULL);
    return unused;
}

void child_wants_the_first_threads_semaphore(void)
{
    sem_init(&token, 0, 1);
    sem_trywait(&token);
    pthread_join(spawn(fork_and_take_token, NULL), NULL);
}

static void wait_on(pthread_cond_t *condition)
{
    pthread_mutex_lock(&mutex);
    pthread_cond_wait(condition, &mutex);
}

static void on_renewed_semaphore(void)
{
    sem_init(&token, 0, 0);
    take_token();
}

static void on_renewed_condition(void)
{
    pthread_cond_init(&answered, NULL);
    wait_on(&answered);
}

static void on_reassigned_condition(void)
{
    answered = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    wait_on(&answered);
}

static void on_static_condition(void)
{
    wait_on(&unused_so_far);
}

static void on_futex(void)
{
    syscall(SYS_futex, &flag, FUTEX_WAIT_PRIVATE, 0, NULL);
}

static void on_barrier(void)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_barrier_wait(&barrier);
}

static void end_later(pid_t child)
{
    nap(2L * LONG_MILLISECONDS);
    kill(child, SIGTERM);
    waitpid(child, NULL, 0);
}

#define IDLES(body)                 \
    void a_child_idles_##body(void) \
    {                               \
        end_later(in_child(body));  \
    }

IDLES(on_renewed_semaphore)
IDLES(on_renewed_condition)
IDLES(on_reassigned_condition)
IDLES(on_static_condition)
IDLES(on_futex)
IDLES(on_barrier)

IDLES(in_the_programs_own_spin)
