/* The launcher is static C so that the command starts at once, and no preload reaches it. */
#pragma once
#include "journal/journal.h"
#include <limits.h>
#include <sys/types.h>

enum {
    EXIT_INCOMPLETE = 3, /* from the watcher alone, under --require-complete */
    EXIT_FINDING = 66,
    EXIT_TIMEOUT = 124,
    EXIT_OWN_FAILURE = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127
};

struct invocation {
    bool watched;  /* as opposed to record */
    bool is_trial; /* one of the runs that prove makes */
    const char *log;
    char **options; /* for the watcher, as key=value; ends with NULL */
    char **command;
    char **arguments; /* all that this was read from */
    bool requires_complete;
    int64_t timeout_ms; /* or 0 */
    bool keeps_stalled;
};

struct log_folder {
    char *path;
    bool temporary;
};

/* main.c */
__attribute__((noreturn)) void launch(const struct invocation *invocation);

/* proving.c */
__attribute__((noreturn)) void prove(struct invocation *invocation);

/* messages.c */
__attribute__((format(printf, 1, 2))) void warn(const char *format, ...);
__attribute__((format(printf, 2, 3), noreturn)) void fail(int status, const char *format, ...);
__attribute__((format(printf, 1, 2), returns_nonnull)) char *formatted(const char *format, ...);

/* arguments.c */
size_t count_words(char *const *words);
/* A new list of `count` words and then the rest, which end with NULL. */
char **joined_words(char *const *first, size_t count, char *const *rest);
bool asks_for_help(char **arguments);
struct invocation parse_invocation(char **arguments);

/* baseline_check.c */
void check_baseline(const struct invocation *invocation);

/* installation.c */
char *installed(const char *relative_path);
/* A path to an installed file that has no character that a list in a variable would split at. */
char *installed_without_separators(const char *relative_path);
/* The arguments end with NULL. `failure` is the exit status if there is no Java. */
__attribute__((noreturn)) void become_analyzer(char **arguments, int failure);

/* log_folder.c */
const char *temporary_root(void);
/* Makes the folder and opens a journal in it. False, after a warning, if there is no room. */
bool open_log(const struct invocation *invocation, struct log_folder *folder);
void record_run_start(const char *program, char **command);

/* command.c */
/* Returns the path of its file. */
char *check_command(char **command);
/* Says in the journal that the command is another initwatch, if it is. */
void record_if_nested(pid_t pid);
void add_watching_to_environment(const struct invocation *invocation);
__attribute__((noreturn)) void become(char **command);

/* adoption.c */
__attribute__((noreturn)) void adopt(char **arguments);

/* descriptors.c */
void drop_descriptors(const struct invocation *invocation);

/* profilers.c */
bool profiler_follows_forks(void);
/* Has the relay start the command, and go on in `resume`. Returns if the relay cannot be run. */
void start_through_relay(const struct invocation *invocation, const struct log_folder *folder);

/* valgrind.c */
/* Whether a valgrind that runs the launcher is to run the next program too. */
void valgrind_follow_exec(bool follow);

/* supervisor.c */
bool yama_restricts(void);
/* Both take a wait status. The verdict is the analyzer's exit status, or -1 if it gave none. */
__attribute__((noreturn)) void end_as(int status);
__attribute__((noreturn)) void end_with_verdict(const struct invocation *invocation, int verdict,
                                                int status);
/* It watches the descendants of `root`, or `root` alone if that is the watched command. */
pid_t start_watcher(const struct invocation *invocation, const struct log_folder *folder,
                    pid_t root, pid_t watched);
__attribute__((noreturn)) void supervise(const struct invocation *invocation,
                                         const struct log_folder *folder);
/* Given PID FOLDER temporary|kept and the arguments of run, supervises a command that has begun. */
__attribute__((noreturn)) void resume(char **arguments);
