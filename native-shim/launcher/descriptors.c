/* Once the command has its copies, the launcher lets go of the descriptors that it was given. */
#include "launcher.h"
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLIND_SEARCH = 4096 };

/* A record lock that the caller took before it ran initwatch is the launcher's now, and is to last
 * as long as the command. Closing any descriptor of its file would drop it. */
static bool may_bear_record_lock(int descriptor)
{
    struct stat file;
    struct flock lock = {.l_type = F_WRLCK};
    return fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) &&
           fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK && lock.l_pid > 0;
}

static void replace_with_nothing(int descriptor)
{
    if (may_bear_record_lock(descriptor))
        return;
    int nothing = open("/dev/null", O_RDWR);
    if (nothing >= 0 && nothing != descriptor) {
        dup2(nothing, descriptor);
        close(nothing);
    }
}

static void drop(int descriptor)
{
    if (descriptor <= STDERR_FILENO)
        return;
    if (may_bear_record_lock(descriptor))
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    else
        close(descriptor);
}

static void drop_others(void)
{
    DIR *listing = opendir("/proc/self/fd");
    for (int descriptor = 0; !listing && descriptor < BLIND_SEARCH; descriptor++)
        drop(descriptor);
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (descriptor != dirfd(listing))
            drop(descriptor);
    }
    if (listing)
        closedir(listing);
}

/* A pipe's other end must see it close when the command closes it. Descriptors stay only where a
 * report's path, such as /dev/stdout or /dev/fd/63, may name one. */
void drop_descriptors(const struct invocation *invocation)
{
    replace_with_nothing(STDIN_FILENO);
    for (char **option = invocation->options; *option; option++)
        if (strstr(*option, "=/dev/") || strstr(*option, "=/proc/self/"))
            return;
    replace_with_nothing(STDOUT_FILENO);
    drop_others();
}
