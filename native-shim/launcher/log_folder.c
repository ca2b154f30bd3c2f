/* Makes the folder and the journal of one run. */
#include "launcher.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIXED_TEXTS = 3, WORD_LIMIT = 64, WORD_BYTES = 400 };

/* The only variables that reach a log; docs/safety.md lists them. */
static const char *const logged_variables[] = {
    "LD_PRELOAD=",          "LD_LIBRARY_PATH=", "LD_AUDIT=",
    "LD_BIND_NOW=",         "OMP_TOOL=",        "OMP_TOOL_LIBRARIES=",
    "ROCP_TOOL_LIBRARIES=", "HSA_TOOLS_LIB=",   "CUDA_INJECTION64_PATH=",
    "CUDA_MODULE_LOADING=", RANK_VARIABLES};

const char *temporary_root(void)
{
    const char *root = getenv("TMPDIR");
    return root && root[0] == '/' && access(root, W_OK) == 0 ? root : "/tmp";
}

static void make_folders(const char *path)
{
    char *partial = formatted("%s", path);
    for (char *slash = partial; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(partial, 0777);
    }
    mkdir(partial, 0700);
    free(partial);
}

static void read_host(char *host, size_t size)
{
    if (gethostname(host, size - 1) != 0)
        host[0] = '\0';
    host[size - 1] = '\0';
}

/* Each run has a folder of its own, so that ranks and hosts can share a parent. Returns an error
 * number. */
static int create_in(const char *parent, const char *prefix, struct log_folder *folder)
{
    char *absolute = realpath(parent, NULL);
    if (!absolute)
        return errno;
    folder->path = formatted("%s/%s-%d-XXXXXX", absolute, prefix, (int)getpid());
    free(absolute);
    if (!mkdtemp(folder->path))
        return errno;
    char *path = formatted("%s/journal", folder->path);
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int error = descriptor < 0 ? errno : (int)-journal_create(descriptor);
    if (descriptor >= 0)
        close(descriptor);
    if (!error && !journal_open(path))
        error = ENOMEM;
    if (!error)
        journal->kernel = journal_kernel();
    if (error) {
        unlink(path);
        rmdir(folder->path);
    }
    free(path);
    return error;
}

bool open_log(const struct invocation *invocation, struct log_folder *folder)
{
    int error = 0;
    folder->temporary = !invocation->log;
    if (invocation->log) {
        char host[HOST_NAME_MAX + 1];
        read_host(host, sizeof host);
        make_folders(invocation->log);
        error = create_in(invocation->log, *host && !strchr(host, '/') ? host : "run", folder);
        if (!error)
            return true;
        warn("cannot write the log in %s: %s", invocation->log, strerror(error));
        folder->temporary = true;
    }
    if (invocation->watched) {
        error = create_in(temporary_root(), "initwatch", folder);
        if (!error)
            return true;
        warn("cannot write a log in %s: %s", temporary_root(), strerror(error));
    }
    if (invocation->requires_complete)
        fail(EXIT_OWN_FAILURE, "--require-complete: %s cannot be watched. It was not started.",
             invocation->command[0]);
    warn("running %s unwatched", invocation->command[0]);
    return false;
}

void record_run_start(const char *program, char **command)
{
    char host[HOST_NAME_MAX + 1];
    char folder[PATH_MAX];
    read_host(host, sizeof host);
    const char *texts[FIXED_TEXTS + WORD_LIMIT + COUNT(logged_variables)] = {
        host, getcwd(folder, sizeof folder) ? folder : "", program};
    size_t count = FIXED_TEXTS, words = 0;
    for (; command[words] && words < WORD_LIMIT; words++)
        texts[count++] = formatted("%.*s", WORD_BYTES, command[words]);
    for (size_t i = 0; i < COUNT(logged_variables); i++) {
        const char *value = environment_value(environ, logged_variables[i]);
        if (value)
            texts[count++] = value - strlen(logged_variables[i]);
    }
    struct timespec now = journal_now(CLOCK_REALTIME);
    journal_append(getpid(), getpid(),
                   &(struct event){KIND_RUN_START,
                                   VALUES(now.tv_sec * 1000 + now.tv_nsec / 1000000, words,
                                          count - FIXED_TEXTS - words),
                                   .texts = texts, .text_count = count});
}
