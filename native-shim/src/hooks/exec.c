/* Keeps new programs watched, whatever environment they are given. All of this may run in a vfork
 * child, so it uses the stack alone. */
#include "base/preload_list.h"
#include "base/program_kind.h"
#include "glibc/real.h"
#include "thread/record.h"
#include <stdarg.h>

#define PRELOAD "LD_PRELOAD="
#define JOURNAL JOURNAL_VARIABLE "="

enum { VARIABLE_LIMIT = 2048, PRELOAD_LIMIT = 8192, COMMAND_LIMIT = 16384, SHORT_PATH = 512 };

struct launch {
    enum { BY_PATH, BY_SEARCH, BY_DESCRIPTOR, SPAWN_BY_PATH, SPAWN_BY_SEARCH } how;
    const char *file;
    char *const *arguments;
    int descriptor;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
    __typeof__(&posix_spawn) spawn;
};

static int start(const struct launch *launch, char *const *environment)
{
    switch (launch->how) {
    case BY_PATH:
        return REAL(execve)(launch->file, launch->arguments, environment);
    case BY_SEARCH:
        return REAL(execvpe)(launch->file, launch->arguments, environment);
    case BY_DESCRIPTOR:
        return REAL(fexecve)(launch->descriptor, launch->arguments, environment);
    default:
        return launch->spawn(launch->pid, launch->file, launch->actions, launch->attributes,
                             launch->arguments, environment);
    }
}

static bool is_spawn(const struct launch *launch)
{
    return launch->how == SPAWN_BY_PATH || launch->how == SPAWN_BY_SEARCH;
}

/* In the name of the process that runs the program. */
static OUT_OF_LINE void record_unwatched(int pid, const char *file, const char *reason)
{
    char text[SHORT_PATH];
    char *limit = text + sizeof text;
    text_append(
        text_append(text_append(text, limit, text_file_name(file)), limit, " was not watched: "),
        limit, reason);
    journal_append(pid, pid, &(struct event){KIND_GAP, VALUES(LOSS_PROCESS), TEXTS(text)});
}

struct outlook {
    bool takes_shim;
    const char *why_unwatched; /* or NULL */
};

static struct outlook outlook_of(const struct launch *launch, const char *shim)
{
    char found[SHORT_PATH];
    const char *path = launch->file;
    if (launch->how == BY_DESCRIPTOR || !path)
        return (struct outlook){true, NULL};
    if (launch->how == BY_SEARCH || launch->how == SPAWN_BY_SEARCH) {
        if (!program_find(path, environment_value(environ, "PATH="), found, sizeof found))
            return (struct outlook){true, NULL};
        path = found;
    }
    /* The loader would print an error, or fail, on being asked to preload the shim into most of
     * these. A static program ignores it, and may start programs that can be watched. */
    enum program_kind kind = program_kind_of(path);
    if (kind != PROGRAM_WATCHABLE)
        return (struct outlook){kind == PROGRAM_STATIC || kind == PROGRAM_LAUNCHER,
                                program_kind_reason(kind)};
    if (journal && (SYSCALL(faccessat, AT_FDCWD, journal_path, W_OK) != 0 ||
                    SYSCALL(faccessat, AT_FDCWD, shim, R_OK) != 0))
        return (struct outlook){
            false, SYSCALL(faccessat, AT_FDCWD, path, X_OK) != 0
                       ? NULL
                       : "it cannot reach the shim or the log; it may run as another user, or in a "
                         "sandbox"};
    return (struct outlook){true, NULL};
}

static OUT_OF_LINE int start_with_edits(const struct launch *launch, char *const *environment,
                                        const char *preload, const char *shim)
{
    size_t count = 0;
    while (environment && environment[count])
        count++;
    if (count > VARIABLE_LIMIT || text_length(preload) > PRELOAD_LIMIT)
        return start(launch, environment);
    char preload_variable[sizeof PRELOAD + text_length(preload) + (shim ? text_length(shim) : 0) +
                          2];
    char journal_variable[sizeof JOURNAL + text_length(journal_path)];
    char *edited[count + 3];
    size_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (!text_after(environment[i], PRELOAD))
            edited[used++] = environment[i];
    char *list = text_append(preload_variable, preload_variable + sizeof preload_variable, PRELOAD);
    preload_list_write(list, preload, shim);
    if (*list)
        edited[used++] = preload_variable;
    if (shim && journal && !environment_value(environment, JOURNAL)) {
        char *limit = journal_variable + sizeof journal_variable;
        text_append(text_append(journal_variable, limit, JOURNAL), limit, journal_path);
        edited[used++] = journal_variable;
    }
    edited[used] = NULL;
    return start(launch, edited);
}

/* The loader goes by the last. */
static const char *preload_of(char *const *environment)
{
    const char *preload = "";
    for (; environment && *environment; environment++)
        preload = text_after(*environment, PRELOAD) ?: preload;
    return preload;
}

static bool is_watching(char *const *environment)
{
    return preload_list_has_shim(preload_of(environment)) &&
           environment_value(environment, JOURNAL);
}

/* A profiler adds its libraries to the list. They must come before the shim, as they came before
 * glibc: one may find itself by the address of a function that both define. */
static int start_with_shim_last(const struct launch *launch, char *const *environment,
                                const char *shim)
{
    const char *preload = preload_of(environment);
    bool is_in_order = preload_list_ends_with_shim(preload) &&
                       (!journal || environment_value(environment, JOURNAL));
    return is_in_order ? start(launch, environment)
                       : start_with_edits(launch, environment, preload, shim);
}

static int start_watched(const struct launch *launch, char *const *environment)
{
    thread_prepare();
    if (!journal && !preload_list_has_shim(preload_of(environment)))
        return start(launch, environment);
    const char *shim = real_shim_map()->l_name;
    struct outlook outlook = outlook_of(launch, shim);
    if (outlook.why_unwatched && !is_spawn(launch))
        record_unwatched((int)SYSCALL(getpid), launch->file, outlook.why_unwatched);
    pid_t child = 0;
    struct launch seen = *launch;
    seen.pid = launch->pid ? launch->pid : &child;
    int result = outlook.takes_shim
                     ? start_with_shim_last(&seen, environment, shim)
                     : start_with_edits(&seen, environment, preload_of(environment), NULL);
    if (outlook.why_unwatched && is_spawn(launch) && result == 0)
        record_unwatched(*seen.pid, launch->file, outlook.why_unwatched);
    return result;
}

EXPORT int execve(const char *path, char *const arguments[], char *const environment[])
{
    return start_watched(&(struct launch){.how = BY_PATH, .file = path, .arguments = arguments},
                         environment);
}

EXPORT int execv(const char *path, char *const arguments[])
{
    return start_watched(&(struct launch){.how = BY_PATH, .file = path, .arguments = arguments},
                         environ);
}

EXPORT int execvpe(const char *file, char *const arguments[], char *const environment[])
{
    return start_watched(&(struct launch){.how = BY_SEARCH, .file = file, .arguments = arguments},
                         environment);
}

EXPORT int execvp(const char *file, char *const arguments[])
{
    return start_watched(&(struct launch){.how = BY_SEARCH, .file = file, .arguments = arguments},
                         environ);
}

EXPORT int fexecve(int descriptor, char *const arguments[], char *const environment[])
{
    return start_watched(
        &(struct launch){.how = BY_DESCRIPTOR, .descriptor = descriptor, .arguments = arguments},
        environment);
}

static int start_with_list(struct launch launch, const char *first, va_list rest,
                           bool environment_follows)
{
    va_list counted;
    va_copy(counted, rest);
    size_t count = 1;
    for (const char *argument = first; argument; argument = va_arg(counted, const char *))
        count++;
    va_end(counted);
    char *arguments[count];
    for (size_t i = 0; i < count; i++)
        arguments[i] = i ? va_arg(rest, char *) : (char *)first;
    launch.arguments = arguments;
    return start_watched(&launch, environment_follows ? va_arg(rest, char *const *) : environ);
}

#define EXEC_WITH_LIST(name, lookup, environment_follows)                                         \
    EXPORT int name(const char *file, const char *first, ...)                                     \
    {                                                                                             \
        va_list rest;                                                                             \
        va_start(rest, first);                                                                    \
        int result = start_with_list((struct launch){.how = (lookup), .file = file}, first, rest, \
                                     environment_follows);                                        \
        va_end(rest);                                                                             \
        return result;                                                                            \
    }

EXEC_WITH_LIST(execl, BY_PATH, false)
EXEC_WITH_LIST(execlp, BY_SEARCH, false)
EXEC_WITH_LIST(execle, BY_PATH, true)

/* The older version hands a file without a #! line to the shell. */
#define SPAWN(hook, name, lookup, at, version)                                               \
    EXPORT_AS(hook, #name at version);                                                       \
    EXPORT int hook(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions, \
                    const posix_spawnattr_t *attributes, char *const arguments[],            \
                    char *const environment[])                                               \
    {                                                                                        \
        return start_watched(&(struct launch){lookup, file, arguments, 0, pid, actions,      \
                                              attributes, REAL_VERSION(name, version)},      \
                             environment);                                                   \
    }

SPAWN(versioned_spawn, posix_spawn, SPAWN_BY_PATH, "@@", GLIBC_SPAWN)
SPAWN(versioned_spawnp, posix_spawnp, SPAWN_BY_SEARCH, "@@", GLIBC_SPAWN)
#if GLIBC_HAS_OLDER_VERSIONS
SPAWN(versioned_old_spawn, posix_spawn, SPAWN_BY_PATH, "@", GLIBC_FIRST)
SPAWN(versioned_old_spawnp, posix_spawnp, SPAWN_BY_SEARCH, "@", GLIBC_FIRST)
#endif

/* system and popen take no environment, so the shell is told to restore the two variables. */
static size_t room_for_exports(const char *command)
{
    if (!journal || !command || is_watching(environ) || text_length(command) > COMMAND_LIMIT)
        return 1;
    const char *shim = real_shim_map()->l_name;
    if (text_has(shim, '\'') || text_has(journal_path, '\'') ||
        SYSCALL(faccessat, AT_FDCWD, shim, R_OK) != 0)
        return 1;
    return text_length(command) + text_length(shim) + text_length(journal_path) + 128;
}

static const char *with_exports(const char *command, char *buffer, size_t size)
{
    if (size == 1)
        return command;
    const char *parts[] = {"export " PRELOAD "\"${LD_PRELOAD:+$LD_PRELOAD:}\"'",
                           real_shim_map()->l_name,
                           "' " JOURNAL "'",
                           journal_path,
                           "'; ",
                           command};
    char *end = buffer;
    for (size_t i = 0; i < COUNT(parts); i++)
        end = text_append(end, buffer + size, parts[i]);
    return buffer;
}

EXPORT int system(const char *command)
{
    char buffer[room_for_exports(command)];
    return REAL(system)(with_exports(command, buffer, sizeof buffer));
}

EXPORT FILE *popen(const char *command, const char *mode)
{
    char buffer[room_for_exports(command)];
    return REAL(popen)(with_exports(command, buffer, sizeof buffer), mode);
}
