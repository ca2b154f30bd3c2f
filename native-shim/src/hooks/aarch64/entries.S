/* Entry points that C cannot write, because the caller's return address or registers must stay.
 * Every jump out is through x16 or x17, the two that a function's landing pad accepts. */
#include "arch/thunks.h"

#define BTI_C hint #34
#define PACIASP hint #25

    .text

.macro begin name
    .balign 4
    .globl \name
    .type \name, %function
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro push_record
    stp x29, x30, [sp, #-16]!
    .cfi_def_cfa_offset 16
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    mov x29, sp
.endm

.macro pop_record
    ldp x29, x30, [sp], #16
    .cfi_restore x29
    .cfi_restore x30
    .cfi_def_cfa_offset 0
.endm

/* Asks the route where to go, given (x0, x1, x2, &return address, x3), and jumps there with x0 to
 * x8 and the link register as they came. */
.macro routed name, route
    begin \name
    BTI_C
    push_record
    stp x0, x1, [sp, #-80]!
    .cfi_adjust_cfa_offset 80
    stp x2, x3, [sp, #16]
    stp x4, x5, [sp, #32]
    stp x6, x7, [sp, #48]
    str x8, [sp, #64]
    mov x4, x3
    add x3, x29, #8
    bl \route
    mov x16, x0
    ldr x8, [sp, #64]
    ldp x6, x7, [sp, #48]
    ldp x4, x5, [sp, #32]
    ldp x2, x3, [sp, #16]
    ldp x0, x1, [sp], #80
    .cfi_adjust_cfa_offset -80
    pop_record
    br x16
    end \name
.endm

#include "hooks/routed.def"

.macro thunks name, count, handler, index_register
    .hidden \name
    begin \name
    .set index, 0
    .rept \count
    BTI_C
    mov \index_register, #index
    b \handler
    .set index, index + 1
    .endr
    end \name
.endm

    thunks constructor_thunks, CONSTRUCTOR_THUNKS, run_constructors, w3
    thunks libcxx_once_thunks, CONSTRUCTOR_THUNKS, run_libcxx_once, w3
    thunks tool_thunks, TOOL_THUNKS, run_tool_entry, w4

    .hidden machine_call_as_slot
    begin machine_call_as_slot
    mov x17, x4
    mov x16, x5
    br x17
    end machine_call_as_slot

    .hidden machine_call_from
    begin machine_call_from
    push_record
    mov x16, x2
    /* The function returns to the borrowed code, which pops a second record and returns to 1. Where
     * that code authenticates the address, it is signed here, with the stack as it will be then. */
    .cfi_def_cfa x29, 16
    adr x30, 1f
    ldr w9, [x3, #4]
    tbnz w9, #25, 2f /* set in ret, and not in autiasp */
    PACIASP
2:  stp x29, x30, [sp, #-16]!
    mov x29, sp
    .cfi_def_cfa sp, 32
    mov x30, x3
    br x16
    .cfi_def_cfa_offset 16
    nop /* Unwinders look just before a return address. */
1:  pop_record
    ret
    end machine_call_from

/* The linker marks the library for BTI only if every object is marked. */
    .section .note.gnu.property, "a"
    .balign 8
    .long 4, 16, 5 /* the sizes of the name and the content; NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long 0xc0000000, 4, 1, 0 /* GNU_PROPERTY_AARCH64_FEATURE_1_AND, its size, BTI, padding */

    .section .note.GNU-stack, "", %progbits
