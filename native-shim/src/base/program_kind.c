#include "base/program_kind.h"
#include "base/borrowed_file.h"
#include <sys/stat.h>
#include <unistd.h>

enum { START_BYTES = 256, SCRIPT_DEPTH = 4, HEADER_LIMIT = 32 };

static bool changes_identity(const char *path, const struct stat *file)
{
    return (file->st_mode & S_ISUID && file->st_uid != SYSCALL(getuid)) ||
           (file->st_mode & S_ISGID && file->st_gid != SYSCALL(getgid)) ||
           (SYSCALL(getuid) != 0 && SYSCALL(getxattr, path, "security.capability") > 0);
}

static enum program_kind kind_of_elf(long descriptor, const Elf64_Ehdr *header)
{
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != MACHINE_ELF)
        return PROGRAM_FOREIGN;
    bool is_loader = false;
    for (unsigned i = 0; i < header->e_phnum && i < HEADER_LIMIT; i++) {
        Elf64_Phdr segment = {0};
        SYSCALL(pread64, descriptor, &segment, sizeof segment,
                header->e_phoff + i * sizeof segment);
        if (segment.p_type == PT_INTERP) {
            char loader[START_BYTES];
            long length = SYSCALL(pread64, descriptor, loader, sizeof loader - 1, segment.p_offset);
            loader[length > 0 ? length : 0] = '\0';
            return text_after(text_file_name(loader), "ld-musl") ? PROGRAM_MUSL : PROGRAM_WATCHABLE;
        }
        /* ld.so, run as a program, has no interpreter either; unlike a static PIE it has a name. */
        Elf64_Dyn first = {0};
        if (segment.p_type == PT_DYNAMIC)
            SYSCALL(pread64, descriptor, &first, sizeof first, segment.p_offset);
        is_loader |= first.d_tag == DT_SONAME;
    }
    return is_loader ? PROGRAM_WATCHABLE : PROGRAM_STATIC;
}

/* Valgrind's tools are static, and load the program themselves, with its preloads. Helgrind and DRD
 * would report the shim's tables, and take its calls for the program's. */
static enum program_kind kind_of_static(const char *path)
{
    const char *name = text_file_name(path), *tool_end = name;
    while (*tool_end && !text_equals(tool_end, MACHINE_VALGRIND_SUFFIX))
        tool_end++;
    if (!*tool_end)
        return text_equals(name, "initwatch") ? PROGRAM_LAUNCHER : PROGRAM_STATIC;
    return text_after(name, "helgrind") == tool_end || text_after(name, "drd") == tool_end
               ? PROGRAM_RACE_CHECKER
               : PROGRAM_WATCHABLE;
}

static const char *interpreter_of(char *line)
{
    while (*line == ' ' || *line == '\t')
        line++;
    char *end = line;
    while (*end && *end != ' ' && *end != '\t' && *end != '\n')
        end++;
    *end = '\0';
    return line;
}

enum program_kind program_kind_of(const char *path)
{
    union {
        char text[START_BYTES];
        Elf64_Ehdr header;
    } start;
    for (int depth = 0; depth < SCRIPT_DEPTH; depth++) {
        struct stat file;
        file.st_mode = 0;
        if (SYSCALL(newfstatat, AT_FDCWD, path, &file) != 0 || !S_ISREG(file.st_mode) ||
            !(file.st_mode & 0111))
            break;
        bool privileged = changes_identity(path, &file);
        struct borrowed_file opened = borrow_file(path, &file);
        long descriptor = opened.descriptor;
        if (descriptor < 0)
            return privileged ? PROGRAM_PRIVILEGED : PROGRAM_WATCHABLE;
        long length = SYSCALL(pread64, descriptor, start.text, sizeof start.text - 1, 0);
        start.text[length > 0 ? length : 0] = '\0';
        enum program_kind kind = PROGRAM_WATCHABLE;
        if (length >= (long)sizeof start.header && text_after(start.text, ELFMAG))
            kind = privileged ? PROGRAM_PRIVILEGED : kind_of_elf(descriptor, &start.header);
        return_file(opened);
        if (kind == PROGRAM_STATIC)
            return kind_of_static(path);
        if (!text_after(start.text, "#!"))
            return kind;
        path = interpreter_of(start.text + 2);
    }
    return PROGRAM_WATCHABLE;
}

const char *program_kind_reason(enum program_kind kind)
{
    switch (kind) {
    case PROGRAM_STATIC:
        return "it is statically linked, so nothing can be preloaded into it";
    case PROGRAM_PRIVILEGED:
        return "it is setuid, setgid or has file capabilities, so the loader ignores LD_PRELOAD";
    case PROGRAM_MUSL:
        return "it uses musl, and initwatch needs glibc";
    case PROGRAM_LAUNCHER:
        return "it is another initwatch, which keeps its own record of its command";
    case PROGRAM_RACE_CHECKER:
        return "it checks for races, and would check the shim too";
    default:
        return "it is 32-bit or for another processor, and initwatch needs " MACHINE_NAME;
    }
}

bool program_find(const char *name, const char *search_path, char *found, size_t size)
{
    const char *limit = found + size;
    if (text_has(name, '/')) {
        text_append(found, limit, name);
        return true;
    }
    for (const char *at = search_path ? search_path : "/bin:/usr/bin";; at++) {
        char *end = found;
        for (; *at && *at != ':'; at++)
            if (end + 2 < limit)
                *end++ = *at;
        text_append(text_append(end, limit, end == found ? "./" : "/"), limit, name);
        struct stat file;
        file.st_mode = 0;
        if (SYSCALL(newfstatat, AT_FDCWD, found, &file) == 0 && S_ISREG(file.st_mode) &&
            SYSCALL(faccessat, AT_FDCWD, found, X_OK) == 0)
            return true;
        if (!*at)
            return false;
    }
}
