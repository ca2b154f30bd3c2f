#include "launcher.h"
#include <string.h>

void launch(const struct invocation *invocation)
{
    const char *program = check_command(invocation->command);
    check_baseline(invocation);
    struct log_folder folder;
    if (!open_log(invocation, &folder))
        become(invocation->command);
    record_run_start(program, invocation->command);
    if (invocation->watched)
        supervise(invocation, &folder);
    add_watching_to_environment(invocation);
    become(invocation->command);
}

int main(int argc, char **argv)
{
    const char *command = argc > 1 ? argv[1] : "";
    if (strcmp(command, "adopt") == 0)
        adopt(argv + 1);
    if (argc > 5 && strcmp(command, "resume") == 0)
        resume(argv + 2);
    bool proves = strcmp(command, "prove") == 0;
    if (!(proves || strcmp(command, "run") == 0 || strcmp(command, "record") == 0) ||
        asks_for_help(argv + 1))
        become_analyzer(argv + 1, EXIT_OWN_FAILURE);
    struct invocation invocation = parse_invocation(argv + 1);
    if (proves)
        prove(&invocation);
    launch(&invocation);
}
