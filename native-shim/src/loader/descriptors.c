#include "loader/descriptors.h"
#include "glibc/glibc_private.h"
#include "glibc/slots.h"
#include "thread/record.h"

static bool is_tls_call(const struct object *object, const Elf64_Rela *relocation)
{
    return slots_refers_to(object, relocation, "__tls_get_addr");
}

static bool is_dynamic_descriptor(const struct object *object, const Elf64_Rela *relocation)
{
    return ELF64_R_TYPE(relocation->r_info) == MACHINE_TLS_DESCRIPTOR &&
           glibc_descriptor_is_dynamic((const uintptr_t *)(object->base + relocation->r_offset));
}

void descriptors_look_in(const struct object *object)
{
    static bool is_settled;
    if (!MACHINE_TLS_DESCRIPTOR || is_settled || !slots_have(object, is_dynamic_descriptor))
        return;
    is_settled = true;
    const struct object *loader = objects_at(glibc_loader_base());
    if (loader && !slots_have(loader, is_tls_call))
        RECORD(
            KIND_GAP, VALUES(LOSS_PREDICTION),
            TEXTS("with this glibc on Arm, no hazard is predicted from a thread's first use of a "
                  "library's thread-local storage"));
}
