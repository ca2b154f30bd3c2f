#include "base/preload_list.h"

static bool is_separator(char character)
{
    return character == ':' || character == ' ' || !character;
}

static const char *end_of_item(const char *item)
{
    while (!is_separator(*item))
        item++;
    return item;
}

static bool is_shim(const char *item, const char *end)
{
    const char *name = end - (sizeof SHIM_FILE_NAME - 1);
    return end - item >= (long)sizeof SHIM_FILE_NAME - 1 && text_after(name, SHIM_FILE_NAME) &&
           (name == item || name[-1] == '/');
}

bool preload_list_has_shim(const char *list)
{
    while (*list) {
        const char *end = end_of_item(list);
        if (is_shim(list, end))
            return true;
        list = *end ? end + 1 : end;
    }
    return false;
}

bool preload_list_ends_with_shim(const char *list)
{
    bool is_last = false;
    while (*list) {
        const char *end = end_of_item(list);
        is_last = end == list ? is_last : is_shim(list, end);
        list = *end ? end + 1 : end;
    }
    return is_last;
}

void preload_list_write(char *into, const char *list, const char *shim)
{
    char *at = into;
    while (*list) {
        const char *end = end_of_item(list);
        if (end != list && !is_shim(list, end)) {
            if (at != into)
                *at++ = ':';
            bytes_copy(at, list, end - list);
            at += end - list;
        }
        list = *end ? end + 1 : end;
    }
    if (shim && at != into)
        *at++ = ':';
    bytes_copy(at, shim ? shim : "", (shim ? text_length(shim) : 0) + 1);
}
