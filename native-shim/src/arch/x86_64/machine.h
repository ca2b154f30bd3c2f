/* Everything in C that is particular to x86-64. */
#pragma once

#define MACHINE_NAME "x86-64"
#define MACHINE_VALGRIND_SUFFIX "-amd64-linux"
#define MACHINE_VDSO_CLOCK "__vdso_clock_gettime"

/* The versions in which these functions last changed. */
#define GLIBC_FIRST "GLIBC_2.2.5"
#define GLIBC_CONDITIONS "GLIBC_2.3.2"
#define GLIBC_TIMED_JOINS "GLIBC_2.3.3"
#define GLIBC_TIMERS "GLIBC_2.3.3"
#define GLIBC_SPAWN "GLIBC_2.15"
#define GLIBC_HAS_OLDER_VERSIONS 1

#define MACHINE_FRAME_MARK ((uintptr_t)__builtin_frame_address(0))
#define MACHINE_ALIGNS_STACK __attribute__((force_align_arg_pointer))
/* Code calls __tls_get_addr itself. */
#define MACHINE_DESCRIPTOR_FRAME NULL
#define MACHINE_CALL_AS_SLOT(function, slot, a, b, c, d) \
    ((uintptr_t(*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t))(function))(a, b, c, d)

enum {
    MACHINE_ELF = EM_X86_64,
    MACHINE_CALL_SLOT = R_X86_64_JUMP_SLOT,
    MACHINE_ADDRESS_SLOT = R_X86_64_GLOB_DAT,
    MACHINE_DATA_POINTER = R_X86_64_64,
    MACHINE_TLS_DESCRIPTOR = R_X86_64_NONE, /* They are rare here, and not looked for. */
    MACHINE_REGISTERS = 17,
    MACHINE_STACK_REGISTER = 7,
    MACHINE_HANDLE_IS_THREAD_POINTER = true,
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

static inline bool machine_is_alarm_call(long number)
{
    return number == SYS_alarm;
}

static inline uintptr_t machine_thread_pointer(void)
{
    uintptr_t pointer = 0;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

static inline const uintptr_t *machine_tls_vector(void)
{
    return ((const uintptr_t **)machine_thread_pointer())[1];
}

static inline uintptr_t machine_unsigned(uintptr_t word)
{
    return word;
}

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

static inline uintptr_t machine_place_of_return(uintptr_t seen_at, bool (*is_readable)(uintptr_t))
{
    (void)is_readable;
    return seen_at;
}

static inline uintptr_t machine_find_return(uintptr_t function)
{
    for (uintptr_t at = function; at < function + 16; at++)
        if (*(const uint8_t *)at == 0xc3)
            return at;
    return 0;
}

/* mold's stub is told its function in a register, which no C function keeps. */
static inline bool machine_can_call_stub(uintptr_t stub)
{
    const uint8_t *at = (const uint8_t *)stub;
    return at[at[0] == 0xf3 ? 4 : 0] == 0x68; /* push, perhaps after endbr64 */
}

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

static inline void machine_registers(const ucontext_t *context, uint64_t *into)
{
    static const uint8_t order[MACHINE_REGISTERS] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP, REG_R8,
        REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    for (int i = 0; i < MACHINE_REGISTERS; i++)
        into[i] = context->uc_mcontext.gregs[order[i]];
}

static inline bool machine_is_step(const siginfo_t *info)
{
    return info->si_code == TRAP_TRACE || info->si_code == TRAP_BRKPT;
}
