#include "base/borrowed_file.h"
#include <dirent.h>
#include <fcntl.h>

enum { LISTING_BYTES = 512, BLIND_SEARCH = 1024 };

static bool is_open_on(long descriptor, const struct stat *file)
{
    /* On NFS, fstat first writes back whatever the program has written. */
    union {
        struct statx brief;
        struct stat full;
    } found;
    if (SYSCALL(statx, descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO,
                &found.brief) == 0 &&
        found.brief.stx_ino != file->st_ino)
        return false;
    return SYSCALL(fstat, descriptor, &found.full) == 0 && found.full.st_ino == file->st_ino &&
           found.full.st_dev == file->st_dev;
}

static long number_in(const char *name)
{
    long number = 0;
    for (; *name >= '0' && *name <= '9'; name++)
        number = number * 10 + *name - '0';
    return *name ? -1 : number;
}

static long search_listing(long folder, const struct stat *file)
{
    _Alignas(struct dirent64) char listing[LISTING_BYTES];
    for (long size = 0; (size = SYSCALL(getdents64, folder, listing, sizeof listing)) > 0;) {
        for (long at = 0; at < size; at += ((const struct dirent64 *)(listing + at))->d_reclen) {
            long descriptor = number_in(listing + at + offsetof(struct dirent64, d_name));
            if (descriptor >= 0 && descriptor != folder && is_open_on(descriptor, file))
                return descriptor;
        }
    }
    return -1;
}

static long descriptor_of(const struct stat *file)
{
    long folder = SYSCALL(openat, AT_FDCWD, "/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        long found = search_listing(folder, file);
        SYSCALL(close, folder);
        return found;
    }
    for (long descriptor = 0; descriptor < BLIND_SEARCH; descriptor++)
        if (is_open_on(descriptor, file))
            return descriptor;
    return -1;
}

struct borrowed_file borrow_file(const char *path, const struct stat *file)
{
    long descriptor = descriptor_of(file);
    return descriptor >= 0 ? (struct borrowed_file){descriptor, false}
                           : (struct borrowed_file){
                                 SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC), true};
}

void return_file(struct borrowed_file file)
{
    if (file.is_ours)
        SYSCALL(close, file.descriptor);
}
