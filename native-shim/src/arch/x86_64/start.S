    .text
    .globl _start
_start:
    .cfi_startproc
    .cfi_undefined rip
    mov %rsp, %rdi
    call start_app
    .cfi_endproc

    .section .note.GNU-stack, "", @progbits
