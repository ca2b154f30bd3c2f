#include "glibc/slots.h"
#include "glibc/dynamic.h"
#include "glibc/real.h"
#include <sys/mman.h>

static void replace_slot(const struct object *object, uintptr_t *slot, const char *name,
                         slot_chooser *choose)
{
    bool is_unbound = *slot - object->start < object->end - object->start &&
                      *slot != dynamic_address(object->map, name);
    if (is_unbound && !(is_readable(*slot) && machine_can_call_stub(*slot)))
        return;
    uintptr_t proxy = choose(object, name, slot);
    uintptr_t page_bytes = real_page_bytes(), page = (uintptr_t)slot & -page_bytes;
    bool read_only = object_is_read_only_at(object, slot);
    if (proxy == *slot ||
        (read_only && SYSCALL(mprotect, page, page_bytes, PROT_READ | PROT_WRITE) != 0))
        return;
    STORE(*slot, proxy);
    if (read_only)
        SYSCALL(mprotect, page, page_bytes, PROT_READ);
}

struct relocations {
    const Elf64_Rela *first, *end;
};

enum { TABLES = 2 };

/* Without the relative ones, which are most, and name nothing. */
static struct relocations relocations_of(const struct object *object, int table)
{
    const Elf64_Rela *first = dynamic_table(object->map, table ? DT_RELA : DT_JMPREL);
    const Elf64_Dyn *size = dynamic_entry(object->map, table ? DT_RELASZ : DT_PLTRELSZ);
    const Elf64_Dyn *relative = table ? dynamic_entry(object->map, DT_RELACOUNT) : NULL;
    if (!first || !size)
        return (struct relocations){NULL, NULL};
    return (struct relocations){first + (relative ? relative->d_un.d_val : 0),
                                first + size->d_un.d_val / sizeof *first};
}

struct names {
    const Elf64_Sym *symbols;
    const char *texts;
};

static struct names names_of(const struct object *object)
{
    return (struct names){dynamic_table(object->map, DT_SYMTAB),
                          dynamic_table(object->map, DT_STRTAB)};
}

static bool points_to(const Elf64_Rela *relocation, struct names names, const char *name)
{
    uint32_t type = ELF64_R_TYPE(relocation->r_info);
    bool is_pointer = type == MACHINE_CALL_SLOT || type == MACHINE_ADDRESS_SLOT ||
                      (type == MACHINE_DATA_POINTER && !relocation->r_addend);
    return is_pointer &&
           text_equals(names.texts + names.symbols[ELF64_R_SYM(relocation->r_info)].st_name, name);
}

bool slots_refers_to(const struct object *object, const Elf64_Rela *relocation, const char *name)
{
    return points_to(relocation, names_of(object), name);
}

bool slots_have(const struct object *object, slot_test *passes)
{
    for (int table = 0; table < TABLES; table++)
        for (struct relocations left = relocations_of(object, table); left.first < left.end;
             left.first++)
            if (passes(object, left.first))
                return true;
    return false;
}

void slots_replace(const struct object *object, const char *name, slot_chooser *choose)
{
    /* Without its program headers, or with relocated text, a slot's protection is unknown. */
    if (object->end - object->start == 1 || dynamic_entry(object->map, DT_TEXTREL) ||
        !(dynamic_symbol(object->map, name) || dynamic_import(object->map, name)))
        return;
    struct names names = names_of(object);
    for (int table = 0; table < TABLES; table++)
        for (struct relocations left = relocations_of(object, table); left.first < left.end;
             left.first++)
            if (points_to(left.first, names, name))
                replace_slot(object, (uintptr_t *)(object->base + left.first->r_offset), name,
                             choose);
}
