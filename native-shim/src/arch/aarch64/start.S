    .text
    .globl _start
_start:
    .cfi_startproc
    .cfi_undefined x30
    mov x29, #0
    mov x0, sp
    bl start_app
    .cfi_endproc

    .section .note.GNU-stack, "", %progbits
