#include "launcher.h"
#include <errno.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "adopt") == 0)
        adopt(argv + 1);
    if (argc > 5 && strcmp(argv[1], "resume") == 0)
        resume(argv + 2);
    bool has_command = argc > 1 && (strcmp(argv[1], "run") == 0 || strcmp(argv[1], "record") == 0);
    if (!has_command || asks_for_help(argv + 1)) {
        char **analyzer = analyzer_command(argv + 1);
        execvpe(analyzer[0], analyzer, analyzer_environment());
        fail(EXIT_OWN_FAILURE,
             "cannot start %s: %s. Install Java 17 or later, or set INITWATCH_JAVA.", analyzer[0],
             strerror(errno));
    }
    struct invocation invocation = parse_invocation(argv + 1);
    const char *program = check_command(invocation.command);
    check_baseline(&invocation);
    struct log_folder folder;
    if (!open_log(&invocation, &folder))
        become(invocation.command);
    record_run_start(program, invocation.command);
    if (invocation.watched)
        supervise(&invocation, &folder);
    add_watching_to_environment();
    become(invocation.command);
}
