/* Everything in C that is particular to aarch64. Newer instructions are spelled as hints, which
 * every assembler takes and older processors skip. */
#pragma once

#define MACHINE_NAME "aarch64"
#define MACHINE_VALGRIND_SUFFIX "-arm64-linux"
#define MACHINE_VDSO_CLOCK "__kernel_clock_gettime"

/* glibc came to this processor after these functions had last changed. */
#define GLIBC_FIRST "GLIBC_2.17"
#define GLIBC_CONDITIONS GLIBC_FIRST
#define GLIBC_TIMED_JOINS GLIBC_FIRST
#define GLIBC_TIMERS GLIBC_FIRST
#define GLIBC_SPAWN GLIBC_FIRST
#define GLIBC_HAS_OLDER_VERSIONS 0

/* A frame's record is at its bottom here, so the frame address would be the callee's too. */
#define MACHINE_FRAME_MARK ((uintptr_t)__builtin_dwarf_cfa() - 16)
#define MACHINE_ALIGNS_STACK
/* The slow path of a TLS descriptor is the loader's code, with a frame record of its own. */
#define MACHINE_DESCRIPTOR_FRAME (*(const uintptr_t *const *)__builtin_frame_address(0))
#define MACHINE_CALL_AS_SLOT(function, slot, a, b, c, d) \
    machine_call_as_slot(a, b, c, d, function, slot)

enum {
    MACHINE_ELF = EM_AARCH64,
    MACHINE_CALL_SLOT = R_AARCH64_JUMP_SLOT,
    MACHINE_ADDRESS_SLOT = R_AARCH64_GLOB_DAT,
    MACHINE_DATA_POINTER = R_AARCH64_ABS64,
    MACHINE_TLS_DESCRIPTOR = R_AARCH64_TLSDESC,
    MACHINE_REGISTERS = 33,
    MACHINE_STACK_REGISTER = 31,
    MACHINE_HANDLE_IS_THREAD_POINTER = false,
};

/* The loader tells which function an unbound slot stands for by the slot's address, in x16. */
uintptr_t machine_call_as_slot(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d,
                               uintptr_t function, const uintptr_t *slot);

static inline long machine_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc #0"
                     : "+r"(x0)
                     : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                     : "memory");
    return x0;
}

static inline bool machine_is_alarm_call(long number)
{
    (void)number;
    return false;
}

static inline uintptr_t machine_thread_pointer(void)
{
    return (uintptr_t)__builtin_thread_pointer();
}

static inline const uintptr_t *machine_tls_vector(void)
{
    return *(const uintptr_t **)machine_thread_pointer();
}

static inline uintptr_t machine_unsigned(uintptr_t word)
{
    register uintptr_t link __asm__("x30") = word;
    __asm__("hint #7" : "+r"(link)); /* xpaclri */
    return link;
}

static inline void machine_count(uint64_t *counter)
{
    __asm__ volatile("ldr x16, %0; add x16, x16, #1; stlr x16, %0; mov x16, #0"
                     : "+Q"(*counter)
                     :
                     : "x16", "memory");
}

/* Valgrind takes these rotations, which add up to none, and the idle `orr` for a request. */
static inline void machine_ask_valgrind(uintptr_t request, uintptr_t argument)
{
    volatile uintptr_t words[] = {request, argument, 0, 0, 0, 0};
    register volatile uintptr_t *block __asm__("x4") = words;
    __asm__ volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61;"
                     "orr x10, x10, x10"
                     :
                     : "r"(block)
                     : "x3", "cc", "memory");
}

/* Defines machine_entry, where a static program can begin: it calls the function, then libc. */
#define MACHINE_ENTRY(function)                                                                 \
    __asm__(".pushsection .text; .balign 4; .globl machine_entry; machine_entry: bl " #function \
            "; mov x0, #0; b _start; .popsection")

/* The guarded control stack. */
static inline bool machine_has_shadow_stack(void)
{
    register uintptr_t absent __asm__("x16") = 1;
    __asm__ volatile("hint #40" : "+r"(absent)); /* chkfeat */
    return !absent;
}

/* The callee has put it in its frame record: the outermost one below the caller's stack. */
static inline uintptr_t machine_place_of_return(uintptr_t seen_at, bool (*is_readable)(uintptr_t))
{
    uintptr_t record = (uintptr_t)__builtin_frame_address(0);
    for (;;) {
        uintptr_t outer = *(const uintptr_t *)record;
        if (outer <= record || outer >= seen_at)
            return record + 8;
        if (outer % 8 || !is_readable(outer))
            return 0;
        record = outer;
    }
}

/* A bare `ret` would return to itself, so the code must load the link register first. */
static inline uintptr_t machine_find_return(uintptr_t function)
{
    const uint32_t pop_record = 0xa8c17bfd, autiasp = 0xd50323bf, ret = 0xd65f03c0;
    for (const uint32_t *at = (const uint32_t *)function; (uintptr_t)at < function + 16; at++) {
        if (*at == pop_record)
            return at[at[1] == autiasp ? 2 : 1] == ret ? (uintptr_t)at : 0;
        if (*at == ret)
            break;
    }
    return 0;
}

static inline bool machine_can_call_stub(uintptr_t stub)
{
    const uint32_t bti_c = 0xd503245f, push_slot_and_link = 0xa9bf7bf0;
    const uint32_t *at = (const uint32_t *)stub;
    return at[at[0] == bti_c ? 1 : 0] == push_slot_and_link;
}

/* Whether an instruction is a hint, sets x29 from sp, or stores a pair at an offset from sp. */
static inline bool machine_only_fills_frame(uint32_t instruction)
{
    return (instruction & 0xfffff01f) == 0xd503201f || (instruction & 0xffc003ff) == 0x910003fd ||
           (instruction & 0xffc003e0) == 0xa90003e0 || (instruction & 0xffc003e0) == 0xf90003e0;
}

static inline struct machine_first_call machine_first_call_of(uintptr_t function)
{
    uintptr_t depth = 0;
    for (const uint32_t *at = (const uint32_t *)function; (uintptr_t)at < function + 32; at++) {
        if (*at >> 26 == 0x25 && depth) /* bl */
            return (struct machine_first_call){(uintptr_t)(at + 1), depth};
        if ((*at & 0xffc07fff) == 0xa9807bfd) /* stp x29, x30, [sp, #-n]! */
            depth = 8;
        else if ((*at & 0xffe07fff) == 0xa9007bfd) /* stp x29, x30, [sp, #n] */
            depth = (*at >> 15 & 0x3f) * 8UL + 8;
        else if ((*at & 0xffc003ff) == 0xd10003ff) /* sub sp, sp, #n */
            depth += depth ? *at >> 10 & 0xfff : 0;
        else if (!machine_only_fills_frame(*at))
            break;
    }
    return (struct machine_first_call){0, 0};
}

static inline void machine_registers(const ucontext_t *context, uint64_t *into)
{
    for (int i = 0; i < MACHINE_STACK_REGISTER; i++)
        into[i] = context->uc_mcontext.regs[i];
    into[MACHINE_STACK_REGISTER] = context->uc_mcontext.sp;
    into[MACHINE_REGISTERS - 1] = context->uc_mcontext.pc;
}

/* A step over a system call ends in a signal that no process has sent. */
static inline bool machine_is_step(const siginfo_t *info)
{
    return info->si_code == TRAP_TRACE || (info->si_code == SI_USER && !info->si_pid);
}
