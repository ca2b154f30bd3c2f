/* Does what its arguments say, in order, and then prints "done" and exits 7. */
#include "../../../../native-shim/src/journal/journal_format.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (perror(#condition), exit(99)))

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t outer = PTHREAD_MUTEX_INITIALIZER, inner = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold;
static int loads_are_over;

static pthread_t start(void *(*routine)(void *), void *argument)
{
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    REQUIRE(pthread_create(&thread, &small, routine, argument) == 0);
    return thread;
}

static void *nest_locks(void *lock)
{
    pthread_mutex_lock(&outer);
    pthread_mutex_lock(lock);
    pthread_mutex_unlock(lock);
    pthread_mutex_unlock(&outer);
    return NULL;
}

static void *idle(void *unused)
{
    for (nest_locks(&inner);;)
        sleep(1000);
    return unused;
}

static void load_once(const char *library)
{
    void *handle = dlopen(library, RTLD_NOW);
    REQUIRE(handle && dlsym(handle, "plugin_loads") && dlclose(handle) == 0);
}

static void *keep_loading(void *unused)
{
    while (!__atomic_load_n(&loads_are_over, __ATOMIC_ACQUIRE))
        load_once("libother.so");
    return unused;
}

static void load_racing(long count)
{
    pthread_t rival = start(keep_loading, NULL);
    while (count--)
        load_once("libplugin.so");
    __atomic_store_n(&loads_are_over, 1, __ATOMIC_RELEASE);
    pthread_join(rival, NULL);
}

static void *take_in_reverse(void *unused)
{
    pthread_mutex_lock(&second);
    pthread_barrier_wait(&both_hold);
    pthread_mutex_lock(&first);
    return unused;
}

static void deadlock(void)
{
    pthread_barrier_init(&both_hold, NULL, 2);
    pthread_mutex_lock(&first);
    start(take_in_reverse, NULL);
    pthread_barrier_wait(&both_hold);
    pthread_mutex_lock(&second);
}

static void run_true(void)
{
    pid_t child;
    REQUIRE(posix_spawn(&child, "/bin/true", NULL, NULL, (char *[]){"true", NULL}, environ) == 0);
    REQUIRE(waitpid(child, NULL, 0) == child);
}

static void use_mutexes(long count)
{
    pthread_mutex_t *mutexes = calloc(count, sizeof *mutexes);
    pthread_join(start(nest_locks, &inner), NULL);
    for (long i = 0; i < count; i++) {
        pthread_mutex_init(&mutexes[i], NULL);
        nest_locks(&mutexes[i]);
    }
}

/* "FROM,LENGTH,BYTE"; a byte of -1 is noise. */
static void scribble(const char *what)
{
    int from, length, byte, journal = open(getenv("INITWATCH_JOURNAL"), O_WRONLY);
    REQUIRE(journal >= 0 && sscanf(what, "%d,%d,%d", &from, &length, &byte) == 3);
    char bytes[length];
    for (int i = 0; i < length; i++)
        bytes[i] = byte < 0 ? rand() : byte;
    REQUIRE(pwrite(journal, bytes, length, from) == length && close(journal) == 0);
}

/* Does to a spinning child what a watcher does that is killed in the middle of stepping. */
static void abandon_step(void)
{
    int ready[2], status;
    REQUIRE(pipe(ready) == 0);
    pid_t spinner = fork();
    if (spinner == 0) {
        prctl(PR_SET_PTRACER, getppid());
        REQUIRE(write(ready[1], "", 1) == 1);
        for (alarm(2);;)
            ;
    }
    if (fork() == 0) {
        REQUIRE(read(ready[0], &status, 1) == 1 && ptrace(PTRACE_SEIZE, spinner, 0, 0) == 0);
        REQUIRE(ptrace(PTRACE_INTERRUPT, spinner, 0, 0) == 0 && waitpid(spinner, NULL, 0) > 0);
        const char *journal = getenv("INITWATCH_JOURNAL");
        REQUIRE(!journal || pwrite(open(journal, O_WRONLY), &spinner, sizeof spinner,
                                   offsetof(struct journal_header, stepped)) > 0);
        REQUIRE(ptrace(PTRACE_SINGLESTEP, spinner, 0, 0) == 0 && waitpid(spinner, NULL, 0) > 0);
        raise(SIGKILL);
    }
    REQUIRE(waitpid(spinner, &status, 0) == spinner);
    printf("ended by %s\n", WTERMSIG(status) == SIGALRM ? "its alarm" : "a trap");
}

static void step(const char *name, const char *value)
{
    long count = atol(value);
    if (!strcmp(name, "idle-threads"))
        while (count--)
            start(idle, NULL);
    else if (!strcmp(name, "short-threads"))
        while (count--)
            REQUIRE((count % 2 ? pthread_detach(start(nest_locks, &inner))
                               : pthread_join(start(nest_locks, &inner), NULL)) == 0);
    else if (!strcmp(name, "loads"))
        while (count--)
            load_once("libplugin.so");
    else if (!strcmp(name, "racing-loads"))
        load_racing(count);
    else if (!strcmp(name, "processes"))
        while (count--)
            run_true();
    else if (!strcmp(name, "mutexes"))
        use_mutexes(count);
    else if (!strcmp(name, "open"))
        REQUIRE(dlopen(value, RTLD_NOW));
    else if (!strcmp(name, "name"))
        prctl(PR_SET_NAME, value);
    else if (!strcmp(name, "scribble"))
        scribble(value);
    else if (!strcmp(name, "truncate"))
        REQUIRE(truncate(getenv("INITWATCH_JOURNAL"), count) == 0);
    else if (!strcmp(name, "shell"))
        REQUIRE(system(value) >= 0);
    else if (!strcmp(name, "wait"))
        REQUIRE(puts("waiting") >= 0 && fflush(stdout) == 0 && getchar() == EOF);
    else if (!strcmp(name, "abandon-step"))
        abandon_step();
    else if (!strcmp(name, "deadlock"))
        deadlock();
    else
        REQUIRE(!"a known step");
}

int main(int count, char **steps)
{
    for (int i = 1; i < count; i++) {
        char *value = steps[i];
        char *name = strsep(&value, "=");
        step(name, value ? value : "");
    }
    puts("done");
    return 7;
}
