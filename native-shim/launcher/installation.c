/* Finds the other parts of the installation, and starts the analyzer apart from the user's setup.
 */
#include "launcher.h"
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

char *installed(const char *relative_path)
{
    static char *home;
    if (!home) {
        char *launcher = realpath("/proc/self/exe", NULL);
        if (!launcher)
            launcher = realpath((const char *)getauxval(AT_EXECFN), NULL);
        if (!launcher)
            fail(EXIT_OWN_FAILURE, "cannot find where initwatch is installed: %s", strerror(errno));
        home = dirname(dirname(launcher));
    }
    return formatted("%s/%s", home, relative_path);
}

static void make_private_folder(const char *path)
{
    struct stat folder;
    mkdir(path, 0700);
    if (lstat(path, &folder) != 0 || !S_ISDIR(folder.st_mode) || folder.st_uid != geteuid() ||
        folder.st_mode & 077)
        fail(EXIT_OWN_FAILURE, "%s is not a private folder of this user. Remove it, or set TMPDIR.",
             path);
}

/* The link is shared by all runs, and stays: a recorded program may outlive any of them. */
char *installed_without_separators(const char *relative_path)
{
    static const char separators[] = " :\t\n$'\"=";
    char *path = installed(relative_path);
    if (!strpbrk(path, separators))
        return path;
    const char *root = strpbrk(temporary_root(), separators) ? "/tmp" : temporary_root();
    char *folder = formatted("%s/initwatch-links-%d", root, (int)geteuid());
    make_private_folder(folder);
    char *home = installed("");
    char *link = formatted("%s/%016lx", folder, text_hash(home));
    if (symlink(home, link) != 0 && errno != EEXIST)
        fail(EXIT_OWN_FAILURE, "cannot link %s, which LD_PRELOAD needs in place of %s: %s", link,
             home, strerror(errno));
    return formatted("%s/%s", link, relative_path);
}

static char *find_java(void)
{
    char *java = getenv("INITWATCH_JAVA");
    if (java && *java)
        return java;
    java = installed("runtime/bin/java");
    if (access(java, X_OK) == 0)
        return java;
    /* Not JAVA_HOME first: that is the watched program's, and may be older than the analyzer. */
    java = installed("lib/jdk/bin/java");
    char *built_with = realpath(java, NULL);
    if (built_with)
        return built_with;
    return getenv("JAVA_HOME") ? formatted("%s/bin/java", getenv("JAVA_HOME")) : "java";
}

static char **analyzer_command(char **arguments)
{
    /* A link is no help here: Java follows it, and then splits the path. */
    if (strchr(installed(""), ':'))
        fail(EXIT_CANNOT_RUN, "Java cannot run from a path with a colon. Move %s.", installed(""));
    valgrind_follow_exec(false);
    /* A watcher must stay small and quiet. The others should get through a large log quickly. */
    bool watches = arguments[0] &&
                   (strcmp(arguments[0], "watch") == 0 || strcmp(arguments[0], "attach") == 0 ||
                    strcmp(arguments[0], "conduct") == 0);
    char *start[] = {
        find_java(),
        formatted("-XX:SharedArchiveFile=%s", installed("lib/analyzer.jsa")),
        "-Xlog:disable",
        "-Xshare:auto",
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:ArchiveRelocationMode=0", /* Newer JVMs would rewrite the archive at each start. */
        watches ? "-XX:TieredStopAtLevel=1" : "-XX:TieredStopAtLevel=4",
        watches ? "-XX:+UseSerialGC" : "-XX:+UseParallelGC",
        "-XX:ParallelGCThreads=2",
        "-XX:-UsePerfData",
        "-XX:ErrorFile=/dev/null", /* Not in the user's working folder. */
        "-XX:-CreateCoredumpOnCrash",
        watches ? "-Xms16m" : "-Xms384m",
        "-Xmx512m",
        "-XX:CompressedClassSpaceSize=64m",
        "-XX:ReservedCodeCacheSize=32m",
        "-Dsun.misc.unsafe.memory.access=allow",
        formatted("-Djava.io.tmpdir=%s", temporary_root()),
        formatted("-Djffi.boot.library.path=%s", installed("lib/jni")),
        formatted("-Dinitwatch.home=%s", installed("")),
        "-jar",
        installed("lib/analyzer.jar")};
    return joined_words(start, COUNT(start), arguments);
}

/* Java reads file names in the locale's encoding. Red Hat 7 has no C.UTF-8, only an archive. */
static char *utf8_locale(void)
{
    bool only_archive = access("/usr/lib/locale/C.utf8", F_OK) != 0 &&
                        access("/usr/lib/locale/C.UTF-8", F_OK) != 0 &&
                        access("/usr/lib/locale/locale-archive", F_OK) == 0;
    return only_archive ? "LC_ALL=en_US.UTF-8" : "LC_ALL=C.UTF-8";
}

static char **analyzer_environment(void)
{
    static const char *const passed[] = {
        "PATH=", "TERM=", "NO_COLOR=", "TMPDIR=", "TZ=", "GITHUB_", "INITWATCH_JAVA="};
    char **environment = calloc(count_words(environ) + 2, sizeof *environment);
    char **next = environment;
    *next++ = utf8_locale();
    for (char **variable = environ; *variable; variable++)
        for (size_t i = 0; i < COUNT(passed); i++)
            if (text_after(*variable, passed[i]))
                *next++ = *variable;
    return environment;
}

void become_analyzer(char **arguments, int failure)
{
    char **analyzer = analyzer_command(arguments);
    execvpe(analyzer[0], analyzer, analyzer_environment());
    fail(failure, "cannot start %s: %s. Install Java 17 or later, or set INITWATCH_JAVA.",
         analyzer[0], strerror(errno));
}
