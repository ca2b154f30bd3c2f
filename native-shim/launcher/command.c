/* Checks, prepares and runs the user's command. */
#include "base/preload_list.h"
#include "base/program_kind.h"
#include "launcher.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_nested;

char *check_command(char **command)
{
    char path[PATH_MAX];
    struct stat file;
    if (!program_find(command[0], getenv("PATH"), path, sizeof path) ||
        (stat(path, &file) != 0 && errno == ENOENT))
        fail(EXIT_NOT_FOUND, "%s: command not found", command[0]);
    if (access(path, X_OK) != 0 || S_ISDIR(file.st_mode))
        fail(EXIT_CANNOT_RUN, "cannot run %s: %s", command[0],
             strerror(access(path, X_OK) != 0 ? errno : EISDIR));
    char *absolute = realpath(path, NULL);
    enum program_kind kind = program_kind_of(absolute ? absolute : path);
    is_nested = kind == PROGRAM_LAUNCHER;
    if (kind != PROGRAM_WATCHABLE && !is_nested)
        fail(EXIT_OWN_FAILURE, "cannot watch %s: %s. It was not started.", command[0],
             program_kind_reason(kind));
    return absolute ? absolute : command[0];
}

void record_if_nested(pid_t pid)
{
    if (is_nested)
        journal_append(pid, pid,
                       &(struct event){KIND_GAP, VALUES(LOSS_PROCESS),
                                       TEXTS(formatted("initwatch was not watched: %s",
                                                       program_kind_reason(PROGRAM_LAUNCHER)))});
}

void add_watching_to_environment(const struct invocation *invocation)
{
    const char *shim = installed_without_separators(
        invocation->is_trial ? "lib/prove/" SHIM_FILE_NAME : "lib/" SHIM_FILE_NAME);
    const char *before = getenv("LD_PRELOAD");
    before = before ? before : "";
    char list[strlen(before) + strlen(shim) + 2];
    preload_list_write(list, before, shim);
    setenv("LD_PRELOAD", list, true);
    setenv(JOURNAL_VARIABLE, journal_path, true);
}

void become(char **command)
{
    valgrind_follow_exec(true);
    execvp(command[0], command);
    fail(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s: %s", command[0],
         strerror(errno));
}
