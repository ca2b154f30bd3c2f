#include "launcher.h"
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static void say(const char *format, va_list values)
{
    char text[2 * PATH_MAX];
    (void)vsnprintf(text, sizeof text, format, values);
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            *at = '?';
    /* A warning that cannot be written must not end the process that is to become the command. */
    struct sigaction ignore = {.sa_handler = SIG_IGN}, on_pipe, on_size;
    sigaction(SIGPIPE, &ignore, &on_pipe);
    sigaction(SIGXFSZ, &ignore, &on_size);
    dprintf(STDERR_FILENO, "initwatch: %s\n", text);
    sigaction(SIGPIPE, &on_pipe, NULL);
    sigaction(SIGXFSZ, &on_size, NULL);
}

void warn(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    say(format, values);
    va_end(values);
}

void fail(int status, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    say(format, values);
    va_end(values);
    _exit(status);
}

char *formatted(const char *format, ...)
{
    char *text = NULL;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    if (length < 0)
        fail(EXIT_OWN_FAILURE, "out of memory");
    return text;
}
