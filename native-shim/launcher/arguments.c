/* Checks the options of run and record, so that a mistake is told before the command starts. */
#include "launcher.h"
#include <errno.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OPTION(name, takes, commands, label, choices, help) {name, takes, commands, choices},
static const struct option {
    const char *name;
    enum { NOTHING, FOLDER, INPUT_FILE, OUTPUT_FILE, DURATION, CHOICE, FINGERPRINT } takes;
    const char *commands, *choices;
} options[] = {
#include "options.def"
};

size_t count_words(char *const *words)
{
    size_t count = 0;
    while (words[count])
        count++;
    return count;
}

char **joined_words(char *const *first, size_t count, char *const *rest)
{
    char **all = calloc(count + count_words(rest) + 1, sizeof *all);
    if (!all)
        fail(EXIT_OWN_FAILURE, "out of memory");
    memcpy(all, first, count * sizeof *all);
    memcpy(all + count, rest, count_words(rest) * sizeof *all);
    return all;
}

static bool is_followed_by_value(char *const *argument)
{
    for (size_t i = 0; i < COUNT(options); i++)
        if (options[i].takes == NOTHING && text_after(*argument, "--") &&
            strcmp(*argument + 2, options[i].name) == 0)
            return false;
    return !strchr(*argument, '=') && argument[1] && strcmp(argument[1], "--") != 0;
}

bool asks_for_help(char **arguments)
{
    for (char **at = arguments + 1; *at && strcmp(*at, "--") != 0 && **at == '-';
         at += is_followed_by_value(at) ? 2 : 1)
        if (strcmp(*at, "--help") == 0 || strcmp(*at, "-h") == 0)
            return true;
    return false;
}

static bool is_option_of(const struct option *option, const char *command)
{
    return strstr(option->commands, command) ||
           (strcmp(command, "agent") == 0 && strstr(option->commands, "run"));
}

static const struct option *find_option(const char *argument, const char *command)
{
    size_t length = strcspn(argument, "=");
    for (size_t i = 0; i < COUNT(options); i++)
        if (is_option_of(&options[i], command) && strncmp(argument, "--", 2) == 0 &&
            length == strlen(options[i].name) + 2 &&
            strncmp(argument + 2, options[i].name, length - 2) == 0)
            return &options[i];
    if (strcmp(command, "agent") == 0)
        fail(EXIT_OWN_FAILURE, "the agent has no option %.*s. See docs/jvm.md.", (int)length,
             argument);
    fail(EXIT_OWN_FAILURE, "%s has no option %.*s. See initwatch %s --help.", command, (int)length,
         argument, command);
}

static bool matches(const char *value, const char *expression)
{
    regex_t pattern;
    return regcomp(&pattern, formatted("^(%s)$", expression), REG_EXTENDED | REG_NOSUB) == 0 &&
           regexec(&pattern, value, 0, NULL, 0) == 0;
}

/* "a|b|c" is "a, b or c". */
static const char *in_words(const char *choices)
{
    const char *words = "";
    for (const char *bar = NULL; (bar = strchr(choices, '|')); choices = bar + 1)
        words = formatted("%s%.*s%s", words, (int)(bar - choices), choices,
                          strchr(bar + 1, '|') ? ", " : " or ");
    return formatted("%s%s", words, choices);
}

static void check_value(const struct option *option, const char *value)
{
    if (!*value)
        fail(EXIT_OWN_FAILURE, "--%s needs a value", option->name);
    if (option->takes == INPUT_FILE && access(value, R_OK) != 0)
        fail(EXIT_OWN_FAILURE, "cannot read --%s %s: %s", option->name, value, strerror(errno));
    if (option->takes == DURATION && !matches(value, "0*[1-9][0-9]{0,8}(ms|s|m|h)?"))
        fail(EXIT_OWN_FAILURE, "--%s takes a duration such as 90, 90s or 5m, not '%s'",
             option->name, value);
    if (option->takes == FINGERPRINT && !matches(value, "[0-9a-f]{12}"))
        fail(EXIT_OWN_FAILURE,
             "--%s takes a finding's fingerprint, of 12 hexadecimal digits, not '%s'", option->name,
             value);
    if (option->takes == CHOICE && !matches(value, option->choices))
        fail(EXIT_OWN_FAILURE, "--%s takes %s, not '%s'", option->name, in_words(option->choices),
             value);
}

static int64_t milliseconds_of(const char *duration)
{
    char *unit = NULL;
    int64_t count = strtol(duration, &unit, 10);
    return count * (strcmp(unit, "ms") == 0 ? 1
                    : *unit == 'm'          ? 60000
                    : *unit == 'h'          ? 3600000
                                            : 1000);
}

struct invocation parse_invocation(char **arguments)
{
    bool is_trial = strcmp(*arguments, "trial") == 0;
    const char *command = is_trial ? "run" : *arguments;
    struct invocation invocation = {.watched = strcmp(command, "record") != 0,
                                    .is_trial = is_trial,
                                    .options = calloc(count_words(arguments), sizeof(char *)),
                                    .arguments = arguments};
    char **next_option = invocation.options;
    for (arguments++; *arguments && **arguments == '-' && strcmp(*arguments, "--") != 0;
         arguments++) {
        const struct option *option = find_option(*arguments, command);
        const char *value = strchr(*arguments, '=');
        if (value && option->takes == NOTHING)
            fail(EXIT_OWN_FAILURE, "--%s takes no value", option->name);
        if (value)
            value++;
        else
            value = option->takes == NOTHING          ? "true"
                    : is_followed_by_value(arguments) ? *++arguments
                                                      : "";
        check_value(option, value);
        invocation.requires_complete |= strcmp(option->name, "require-complete") == 0;
        if (strcmp(option->name, "timeout") == 0)
            invocation.timeout_ms = milliseconds_of(value);
        if (strcmp(option->name, "on-stall") == 0)
            invocation.keeps_stalled = strcmp(value, "keep") == 0;
        if (strcmp(option->name, "log") == 0)
            invocation.log = value;
        else
            *next_option++ = formatted("%s=%s", option->name, value);
    }
    invocation.command = arguments + (*arguments && strcmp(*arguments, "--") == 0);
    if (!*invocation.command)
        fail(EXIT_OWN_FAILURE, "no command given. Usage: initwatch %s %s -- COMMAND...", command,
             invocation.watched ? "[options]" : "--log DIR");
    if (!invocation.watched && !invocation.log)
        fail(EXIT_OWN_FAILURE, "record needs --log DIR");
    return invocation;
}
