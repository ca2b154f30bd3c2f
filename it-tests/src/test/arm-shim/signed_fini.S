/* A _fini that authenticates its return, as a glibc that was built for branch protection has. */
    .arch armv8.3-a
    .text
    .globl _fini
    .hidden _fini
_fini:
    paciasp
    stp x29, x30, [sp, #-16]!
    mov x29, sp
    ldp x29, x30, [sp], #16
    autiasp
    ret

    .section .note.GNU-stack, "", %progbits
