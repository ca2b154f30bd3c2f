#include "loader/headers.h"
#include "glibc/dynamic.h"
#include "glibc/glibc_private.h"
#include "glibc/real.h"

static bool are_of(const struct link_map *map, const Elf64_Phdr *headers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (headers[i].p_type == PT_DYNAMIC &&
            map->l_addr + headers[i].p_vaddr == (uintptr_t)map->l_ld)
            return true;
    return false;
}

/* Null unless the object's own ELF header is at the start of the page that holds an address. */
static const Elf64_Phdr *headers_in_page(const struct link_map *map, uintptr_t address,
                                         size_t *count)
{
    static const uint32_t magic = 0x464c457f; /* "\177ELF" */
    uintptr_t page = address & -(uintptr_t)LEAST_PAGE_BYTES;
    if (!page || !safely_equals(page, magic))
        return NULL;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)page;
    const Elf64_Phdr *first = (const Elf64_Phdr *)(page + header->e_phoff);
    *count = header->e_phnum;
    bool readable = header->e_phoff + *count * sizeof *first <= LEAST_PAGE_BYTES ||
                    (is_readable((uintptr_t)first) && is_readable((uintptr_t)(first + *count) - 1));
    return readable && are_of(map, first, *count) ? first : NULL;
}

/* They are at the base, or, in an object linked for a fixed address, just before the first table.
 * That is a hash table for GNU ld and mold, and the symbols for gold and lld. */
static const Elf64_Phdr *program_headers(const struct link_map *map, size_t *count)
{
    static const int64_t tables[] = {DT_GNU_HASH, DT_HASH, DT_SYMTAB};
    const Elf64_Phdr *headers = headers_in_page(map, map->l_addr, count);
    for (size_t i = 0; !headers && i < COUNT(tables); i++)
        headers = headers_in_page(map, (uintptr_t)dynamic_table(map, tables[i]), count);
    if (headers || map != glibc_first_map())
        return headers;
    *count = REAL(getauxval)(AT_PHNUM);
    headers = (const Elf64_Phdr *)REAL(getauxval)(AT_PHDR);
    return headers && are_of(map, headers, *count) ? headers : NULL;
}

static void read_build_id(uintptr_t notes, size_t size, char *hex)
{
    for (uintptr_t at = notes; at + sizeof(Elf64_Nhdr) <= notes + size;) {
        const Elf64_Nhdr *note = (const Elf64_Nhdr *)at;
        const uint8_t *content = (const uint8_t *)(note + 1) + (note->n_namesz + 3UL) / 4 * 4;
        at = (uintptr_t)content + (note->n_descsz + 3UL) / 4 * 4;
        if (note->n_type != NT_GNU_BUILD_ID || note->n_namesz != 4 ||
            note->n_descsz > BUILD_ID_BYTES || at > notes + size)
            continue;
        for (size_t i = 0; i < note->n_descsz; i++) {
            *hex++ = "0123456789abcdef"[content[i] >> 4];
            *hex++ = "0123456789abcdef"[content[i] & 15];
        }
        *hex = '\0';
        return;
    }
}

void headers_measure(struct object *object, const struct link_map *map, char *build_id)
{
    size_t count = 0;
    const Elf64_Phdr *headers = program_headers(map, &count);
    uintptr_t start = (uintptr_t)map->l_ld, end = start + 1;
    object->relro_start = object->relro_end = 0;
    for (size_t i = 0; headers && i < count; i++) {
        uintptr_t from = map->l_addr + headers[i].p_vaddr, to = from + headers[i].p_memsz;
        if (headers[i].p_type == PT_LOAD) {
            start = from < start ? from : start;
            end = to > end ? to : end;
        } else if (headers[i].p_type == PT_GNU_RELRO) {
            object->relro_start = from & -real_page_bytes();
            object->relro_end = to & -real_page_bytes();
        } else if (headers[i].p_type == PT_NOTE && is_readable(from) && is_readable(to - 1)) {
            read_build_id(from, headers[i].p_memsz, build_id);
        }
    }
    object->base = map->l_addr;
    object->start = start;
    object->end = end;
    const Elf64_Dyn *fini = headers ? dynamic_entry(map, DT_FINI) : NULL;
    object->fini = fini ? map->l_addr + fini->d_un.d_ptr : 0;
}
