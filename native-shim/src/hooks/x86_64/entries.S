/* Entry points that C cannot write, because the caller's return address or registers must stay. */
#include "arch/thunks.h"

    .text

/* Asks NAME_route(arg1, arg2, arg3, &return address, arg4) where to go, and jumps there with the
 * arguments and the return address as they came. glibc reads that address to find the caller's
 * search path, namespace and place in the RTLD_NEXT order. */
.macro routed name, route
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
    .irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    mov %rcx, %r8
    lea 56(%rsp), %rcx
    call \route
    mov %rax, %r11
    .irp register, rax, r9, r8, rcx, rdx, rsi, rdi
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
    jmp *%r11
    .cfi_endproc
    .size \name, . - \name
.endm

#include "hooks/routed.def"

.macro thunks name, count, handler, index_register
    .globl \name
    .hidden \name
    .type \name, @function
\name:
    .cfi_startproc
    .set index, 0
    .rept \count
    mov $index, \index_register
    .byte 0xe9 /* jmp, always in its long form, so that every thunk has one size */
    .long \handler - . - 4
    .set index, index + 1
    .endr
    .cfi_endproc
    .size \name, . - \name
.endm

    thunks constructor_thunks, CONSTRUCTOR_THUNKS, run_constructors, %ecx

    thunks libcxx_once_thunks, CONSTRUCTOR_THUNKS, run_libcxx_once, %ecx

    thunks tool_thunks, TOOL_THUNKS, tool_thunk_tail, %eax
tool_thunk_tail:
    mov %eax, %r8d
    jmp run_tool_entry

    .globl machine_call_from
    .hidden machine_call_from
    .type machine_call_from, @function
machine_call_from:
    .cfi_startproc
    /* The function returns to the borrowed instruction, which returns to 1. */
    push %rax
    .cfi_adjust_cfa_offset 8
    push %rax
    .cfi_adjust_cfa_offset 8
    lea 1f(%rip), %rax
    push %rax
    .cfi_adjust_cfa_offset 8
    push %rcx
    .cfi_adjust_cfa_offset 8
    jmp *%rdx
    .cfi_adjust_cfa_offset -16
    nop /* Unwinders look one byte before a return address. */
1:  add $16, %rsp
    .cfi_adjust_cfa_offset -16
    ret
    .cfi_endproc
    .size machine_call_from, . - machine_call_from

    .section .note.GNU-stack, "", @progbits
