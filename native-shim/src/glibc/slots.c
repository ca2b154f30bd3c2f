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

static void replace_slots(const struct object *object, int64_t table_tag, int64_t size_tag,
                          const char *name, slot_chooser *choose)
{
    const Elf64_Rela *table = dynamic_table(object->map, table_tag);
    const Elf64_Dyn *size = dynamic_entry(object->map, size_tag);
    const Elf64_Dyn *relative =
        table_tag == DT_RELA ? dynamic_entry(object->map, DT_RELACOUNT) : NULL;
    const Elf64_Sym *symbols = dynamic_table(object->map, DT_SYMTAB);
    const char *names = dynamic_table(object->map, DT_STRTAB);
    for (size_t i = relative ? relative->d_un.d_val : 0;
         table && size && i < size->d_un.d_val / sizeof *table; i++) {
        uint32_t type = ELF64_R_TYPE(table[i].r_info);
        bool is_pointer = type == MACHINE_CALL_SLOT || type == MACHINE_ADDRESS_SLOT ||
                          (type == MACHINE_DATA_POINTER && !table[i].r_addend);
        if (is_pointer && text_equals(names + symbols[ELF64_R_SYM(table[i].r_info)].st_name, name))
            replace_slot(object, (uintptr_t *)(object->base + table[i].r_offset), name, choose);
    }
}

void slots_replace(const struct object *object, const char *name, slot_chooser *choose)
{
    /* Without its program headers, or with relocated text, a slot's protection is unknown. */
    if (object->end - object->start == 1 || dynamic_entry(object->map, DT_TEXTREL) ||
        !(dynamic_symbol(object->map, name) || dynamic_import(object->map, name)))
        return;
    replace_slots(object, DT_JMPREL, DT_PLTRELSZ, name, choose);
    replace_slots(object, DT_RELA, DT_RELASZ, name, choose);
}
