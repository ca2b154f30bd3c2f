/* Orders that only time keeps apart, so that a delay can make them meet. */
#include "scenario.h"
#include <link.h>

extern void (*plugin_on_load)(void);

enum { GAP_MILLISECONDS = 200 };

static pthread_mutex_t ledger, journal, archive;
static pthread_mutex_t *accounts[2];
static pthread_rwlock_t racks[2] = {PTHREAD_RWLOCK_INITIALIZER, PTHREAD_RWLOCK_INITIALIZER};
static pthread_once_t opened = PTHREAD_ONCE_INIT;

struct task {
    void (*run)(void);
    long delay;
};

static void *run_late(void *argument)
{
    const struct task *task = argument;
    nap(task->delay);
    task->run();
    return NULL;
}

static void staggered(void (*one)(void), void (*two)(void), void (*three)(void))
{
    struct task tasks[] = {{one, 0}, {two, GAP_MILLISECONDS}, {three, 2L * GAP_MILLISECONDS}};
    pthread_t threads[3];
    int count = 0;
    pthread_detach(spawn(tick_for_ever, NULL));
    for (; count < 3 && tasks[count].run; count++)
        threads[count] = spawn(run_late, &tasks[count]);
    while (count > 0)
        pthread_join(threads[--count], NULL);
}

static void post_entry(void)
{
    nest(&ledger, &journal);
}

static void replay_journal(void)
{
    nest(&journal, &ledger);
}

static void rotate_journal(void)
{
    nest(&journal, &archive);
}

static void restore_ledger(void)
{
    nest(&archive, &ledger);
}

void timed_mutexes(void)
{
    staggered(post_entry, replay_journal, NULL);
}

void timed_ring_of_three(void)
{
    staggered(post_entry, rotate_journal, restore_ledger);
}

static void pay_forwards(void)
{
    nest(accounts[0], accounts[1]);
}

static void pay_backwards(void)
{
    nest(accounts[1], accounts[0]);
}

static __attribute__((noinline)) pthread_mutex_t *open_account(void)
{
    pthread_mutex_t *lock = malloc(sizeof(pthread_mutex_t));
    if (!lock || pthread_mutex_init(lock, NULL) != 0)
        abort();
    return lock;
}

void timed_mutexes_on_the_heap(void)
{
    accounts[0] = open_account();
    accounts[1] = open_account();
    staggered(pay_forwards, pay_backwards, NULL);
}

static void post_many_entries(void)
{
    for (int i = 0; i < 100000; i++)
        post_entry();
}

static void replay_much_later(void)
{
    nap(GAP_MILLISECONDS);
    replay_journal();
}

void timed_mutexes_at_a_busy_place(void)
{
    staggered(post_many_entries, replay_much_later, NULL);
}

static void two_faults_first(void)
{
    post_entry();
    pay_forwards();
}

static void two_faults_second(void)
{
    replay_journal();
    pay_backwards();
}

void timed_two_faults(void)
{
    accounts[0] = open_account();
    accounts[1] = open_account();
    staggered(two_faults_first, two_faults_second, NULL);
}

static void read_racks(void)
{
    pthread_rwlock_rdlock(&racks[0]);
    pthread_rwlock_rdlock(&racks[1]);
    pthread_rwlock_unlock(&racks[1]);
    pthread_rwlock_unlock(&racks[0]);
}

static void fill_racks(void)
{
    pthread_rwlock_wrlock(&racks[1]);
    pthread_rwlock_wrlock(&racks[0]);
    pthread_rwlock_unlock(&racks[0]);
    pthread_rwlock_unlock(&racks[1]);
}

void timed_reader_against_writer(void)
{
    staggered(read_racks, fill_racks, NULL);
}

static void touch_ledger(void)
{
    pthread_mutex_lock(&ledger);
    pthread_mutex_unlock(&ledger);
}

static void open_books(void)
{
    pthread_once(&opened, touch_ledger);
}

static void open_books_under_ledger(void)
{
    pthread_mutex_lock(&ledger);
    open_books();
    pthread_mutex_unlock(&ledger);
}

void timed_once_against_mutex(void)
{
    staggered(open_books, open_books_under_ledger, NULL);
}

static void load_plugin(void)
{
    plugin_on_load = touch_ledger;
    dlopen("libplugin.so", RTLD_NOW);
}

static void look_up_under_ledger(void)
{
    pthread_mutex_lock(&ledger);
    if (dlsym(RTLD_DEFAULT, "puts"))
        pthread_mutex_unlock(&ledger);
}

void timed_constructor_then_dlsym(void)
{
    staggered(load_plugin, look_up_under_ledger, NULL);
}

void timed_dlsym_then_constructor(void)
{
    staggered(look_up_under_ledger, load_plugin, NULL);
}

static int note_library(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)info, (void)size, (void)unused;
    touch_ledger();
    return 1;
}

static int skip_library(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)info, (void)size, (void)unused;
    return 1;
}

static void list_libraries(void)
{
    dl_iterate_phdr(note_library, NULL);
}

static void walk_under_ledger(void)
{
    pthread_mutex_lock(&ledger);
    dl_iterate_phdr(skip_library, NULL);
    pthread_mutex_unlock(&ledger);
}

void timed_walks_of_the_libraries(void)
{
    staggered(list_libraries, walk_under_ledger, NULL);
}

void timed_join_under_a_lock(void)
{
    pthread_t worker = spawn(run_late, &(struct task){touch_ledger, 0});
    nap(GAP_MILLISECONDS);
    pthread_mutex_lock(&ledger);
    pthread_join(worker, NULL);
    pthread_mutex_unlock(&ledger);
}
