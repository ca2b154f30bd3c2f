/* main hang|lucky|fixed [THREAD-NAME] */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

void transfer(void (*between)(void));
void audit(void (*between)(void));

static const char *mode;
static atomic_int holders, first_is_done;

static void meet_if_hanging(void)
{
    holders++;
    while (strcmp(mode, "hang") == 0 && holders < 2)
        usleep(1000);
}

static void *second(void *unused)
{
    while (strcmp(mode, "hang") != 0 && !first_is_done)
        usleep(1000);
    (strcmp(mode, "fixed") == 0 ? transfer : audit)(meet_if_hanging);
    return unused;
}

int main(int argc, char **argv)
{
    mode = argv[1];
    if (argc > 2)
        prctl(PR_SET_NAME, argv[2]);
    pthread_t thread;
    pthread_create(&thread, NULL, second, NULL);
    transfer(meet_if_hanging);
    first_is_done = 1;
    pthread_join(thread, NULL);
    puts("done");
    return 0;
}
