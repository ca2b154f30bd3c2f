#include "base/base.h"

bool sandboxed;

bool is_readable(uintptr_t address)
{
    return !sandboxed && compare_safely(address & ~(uintptr_t)3, 0) != -EFAULT;
}

size_t text_length(const char *text)
{
    size_t length = 0;
    while (text[length])
        length++;
    return length;
}

const char *text_after(const char *text, const char *prefix)
{
    for (; *prefix; prefix++, text++)
        if (*text != *prefix)
            return NULL;
    return text;
}

bool text_equals(const char *left, const char *right)
{
    const char *rest = text_after(left, right);
    return rest && !*rest;
}

bool text_has(const char *text, char wanted)
{
    while (*text && *text != wanted)
        text++;
    return *text;
}

const char *text_file_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (*path == '/')
            name = path + 1;
    return name;
}

uint64_t text_hash(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash;
}

char *text_append(char *end, const char *limit, const char *text)
{
    while (*text && end + 1 < limit)
        *end++ = *text++;
    *end = '\0';
    return end;
}

void bytes_copy(void *to, const void *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((char *)to)[i] = ((const char *)from)[i];
}

const char *environment_value(char *const *environment, const char *prefix)
{
    for (; environment && *environment; environment++) {
        const char *value = text_after(*environment, prefix);
        if (value)
            return value;
    }
    return NULL;
}
