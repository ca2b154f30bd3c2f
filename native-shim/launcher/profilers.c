/* A profiler that is started around initwatch may follow the process tree by hooking fork, as
 * NVIDIA's do. A child that it has not seen being made waits for it for ever, and nothing is
 * preloaded into the launcher. So the relay, a dynamic program, makes that fork. */
#include "launcher.h"
#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fits(size_t size, uint64_t offset, uint64_t length)
{
    return offset <= size && length <= size - offset;
}

static bool table_defines(const char *file, size_t size, const Elf64_Shdr *table,
                          const Elf64_Shdr *names, const char *name)
{
    if (!fits(size, table->sh_offset, table->sh_size) ||
        !fits(size, names->sh_offset, names->sh_size))
        return false;
    const Elf64_Sym *symbols = (const Elf64_Sym *)(file + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
        if (symbols[i].st_shndx != SHN_UNDEF &&
            fits(names->sh_size, symbols[i].st_name, strlen(name) + 1) &&
            memcmp(file + names->sh_offset + symbols[i].st_name, name, strlen(name) + 1) == 0)
            return true;
    return false;
}

static bool elf_defines(const char *file, size_t size, const char *name)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)file;
    if (size < sizeof *header || memcmp(file, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64 ||
        !fits(size, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr)))
        return false;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(file + header->e_shoff);
    for (size_t i = 0; i < header->e_shnum; i++)
        if (sections[i].sh_type == SHT_DYNSYM && sections[i].sh_link < header->e_shnum)
            return table_defines(file, size, &sections[i], &sections[sections[i].sh_link], name);
    return false;
}

static bool file_defines_fork(const char *path)
{
    struct stat status;
    int descriptor =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    char *file = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (file == MAP_FAILED)
        return false;
    bool defines = elf_defines(file, status.st_size, "fork");
    munmap(file, status.st_size);
    return defines;
}

static char *copy_of_variable(const char *name)
{
    return formatted("%s", getenv(name) ? getenv(name) : "");
}

static bool library_defines_fork(const char *name)
{
    if (strchr(name, '/'))
        return file_defines_fork(name);
    char *folders = copy_of_variable("LD_LIBRARY_PATH");
    for (const char *folder = NULL; (folder = strsep(&folders, ":;"));)
        if (file_defines_fork(formatted("%s/%s", *folder ? folder : ".", name)))
            return true;
    return false;
}

bool profiler_follows_forks(void)
{
    char *libraries = copy_of_variable("LD_PRELOAD");
    for (const char *name = NULL; (name = strsep(&libraries, ": "));)
        if (*name && library_defines_fork(name))
            return true;
    return false;
}

void start_through_relay(const struct invocation *invocation, const struct log_folder *folder)
{
    char *fixed[] = {installed("lib/relay"),
                     formatted("%zu", count_words(invocation->command)),
                     formatted("%s=%s", JOURNAL_VARIABLE, journal_path),
                     installed("bin/initwatch"),
                     "resume",
                     "0000000000",
                     folder->path,
                     folder->temporary ? "temporary" : "kept"};
    /* The shim in the relay records nothing, and only keeps itself last in LD_PRELOAD. */
    unsetenv(JOURNAL_VARIABLE);
    execv(fixed[0], joined_words(fixed, COUNT(fixed), invocation->arguments));
    setenv(JOURNAL_VARIABLE, journal_path, true);
}
