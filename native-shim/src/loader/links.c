#include "loader/links.h"
#include "base/base.h"

enum { HOP_LIMIT = 8, LINK_BYTES = 1024 };

const char *links_follow(const char *path)
{
    static char resolved[LINK_BYTES], target[LINK_BYTES];
    const char *limit = resolved + sizeof resolved, *now = path;
    for (int hop = 0; hop < HOP_LIMIT; hop++) {
        long length = SYSCALL(readlinkat, AT_FDCWD, now, target, sizeof target - 1);
        if (length <= 0)
            break;
        target[length] = '\0';
        if (now == path)
            text_append(resolved, limit, path);
        now = resolved;
        text_append(target[0] == '/' ? resolved : resolved + (text_file_name(resolved) - resolved),
                    limit, target);
    }
    return now == path ? NULL : resolved;
}
