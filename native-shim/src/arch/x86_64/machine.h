/* Everything in C that is particular to x86-64. */
#pragma once
#include <elf.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#define MACHINE_VALGRIND_SUFFIX "-amd64-linux"

enum {
    MACHINE_ELF = EM_X86_64,
    MACHINE_CALL_SLOT = R_X86_64_JUMP_SLOT,
    MACHINE_ADDRESS_SLOT = R_X86_64_GLOB_DAT,
    MACHINE_DATA_POINTER = R_X86_64_64,
    MACHINE_REGISTERS = 17,
    MACHINE_STACK_REGISTER = 7,
};

static inline long machine_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long fourth __asm__("r10") = d;
    register long fifth __asm__("r8") = e;
    register long sixth __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}

/* The thread pointer, which is also the thread's pthread_t. */
static inline uintptr_t machine_thread_pointer(void)
{
    uintptr_t pointer = 0;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

/* Enough to unwind a stack from a call. */
struct machine_caller {
    uintptr_t return_address, stack, frame;
};

static inline struct machine_caller machine_caller_of_frame(const uintptr_t *frame)
{
    return (struct machine_caller){frame[1], (uintptr_t)(frame + 2), frame[0]};
}

/* Adds one, and leaves the sum in no register. */
static inline void machine_count(uint64_t *counter)
{
    __asm__ volatile("incq %0" : "+m"(*counter) : : "cc", "memory");
}

/* Valgrind takes these rotations, which add up to none, and the exchange for a request. */
static inline void machine_ask_valgrind(uintptr_t request, uintptr_t argument)
{
    volatile uintptr_t words[] = {request, argument, 0, 0, 0, 0};
    __asm__ volatile("rol $3, %%rdi; rol $13, %%rdi; rol $61, %%rdi; rol $51, %%rdi;"
                     "xchg %%rbx, %%rbx"
                     :
                     : "a"(words)
                     : "rdx", "cc", "memory");
}

/* Defines machine_entry, where a static program can begin: it calls the function, then libc. */
#define MACHINE_ENTRY(function)                                                        \
    __asm__(".pushsection .text; .globl machine_entry; machine_entry: call " #function \
            "; xor %edx, %edx; jmp _start; .popsection")

static inline bool machine_has_shadow_stack(void)
{
    uintptr_t pointer = 0;
    /* rdsspq %rax, which does nothing without one; spelled out for old assemblers. */
    __asm__ volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8" : "+a"(pointer));
    return pointer;
}

/* A return instruction in the first bytes of a function, or 0. */
static inline uintptr_t machine_find_return(uintptr_t function)
{
    for (uintptr_t at = function; at < function + 16; at++)
        if (*(const uint8_t *)at == 0xc3)
            return at;
    return 0;
}

/* Whether the code behind an unbound slot knows which function it stands for. mold's is told so in
 * a register, which no C function keeps. */
static inline bool machine_stub_names_its_function(uintptr_t stub)
{
    const uint8_t *at = (const uint8_t *)stub;
    return at[at[0] == 0xf3 ? 4 : 0] == 0x68; /* push, perhaps after endbr64 */
}

/* A call that a function makes at once, with its own return address `depth` bytes further up. */
struct machine_first_call {
    uintptr_t site, depth;
};

/* Zeros unless only pushes and frame set-up come before the call. */
static inline struct machine_first_call machine_first_call_of(uintptr_t function)
{
    uintptr_t depth = 0;
    for (const uint8_t *at = (const uint8_t *)function; (uintptr_t)at < function + 16;) {
        if (at[0] == 0xe8 || (at[0] == 0xff && at[1] == 0x15)) /* call, direct or by a slot */
            return (struct machine_first_call){(uintptr_t)at + (at[0] == 0xe8 ? 5 : 6), depth};
        if (at[0] >= 0x50 && at[0] <= 0x57) /* push */
            depth += 8, at += 1;
        else if (at[0] == 0x48 && at[1] == 0x83 && at[2] == 0xec) /* sub $n, %rsp */
            depth += at[3], at += 4;
        else if (at[0] == 0x48 && at[1] == 0x89 && at[2] == 0xe5) /* mov %rsp, %rbp */
            at += 3;
        else if (at[0] == 0xf3 && at[1] == 0x0f && at[2] == 0x1e) /* endbr64 */
            at += 4;
        else
            break;
    }
    return (struct machine_first_call){0, 0};
}

/* In DWARF's numbering, with the program counter last. */
static inline void machine_registers(const ucontext_t *context, uint64_t *into)
{
    static const uint8_t order[MACHINE_REGISTERS] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (int i = 0; i < MACHINE_REGISTERS; i++)
        into[i] = context->uc_mcontext.gregs[order[i]];
}

/* Calls function(first, second) so that its return address is `return_instruction`. */
void *machine_call_from(const void *first, const void *second, uintptr_t function,
                        uintptr_t return_instruction);
