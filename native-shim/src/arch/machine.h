/* What the C code needs of a processor. Each one's folder defines it all. */
#pragma once
#include <elf.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <ucontext.h>

/* Enough to unwind a stack from a call. */
struct machine_caller {
    uintptr_t return_address, stack, frame;
};

/* A call that a function makes at once, with its own return address `depth` bytes further up. */
struct machine_first_call {
    uintptr_t site, depth;
};

/* Returns minus the error number. */
static inline long machine_syscall(long number, long a, long b, long c, long d, long e, long f);
static inline bool machine_is_alarm_call(long number);
static inline uintptr_t machine_thread_pointer(void);
/* The calling thread's vector of TLS blocks, which the ABI puts beside the thread pointer. */
static inline const uintptr_t *machine_tls_vector(void);
/* A word without the signature that it would have as a return address. */
static inline uintptr_t machine_unsigned(uintptr_t word);
/* Adds one, after all earlier stores, and leaves the sum in no register. */
static inline void machine_count(uint64_t *counter);
static inline void machine_ask_valgrind(uintptr_t request, uintptr_t argument);
static inline bool machine_has_shadow_stack(void);
/* Where the calling thread has the return address of a call that may still be running, given where
 * entries.S saw it. 0 if it has no such place any more. */
static inline uintptr_t machine_place_of_return(uintptr_t seen_at, bool (*is_readable)(uintptr_t));
/* Code for machine_call_from to return through, in the first bytes of a _fini; or 0. */
static inline uintptr_t machine_find_return(uintptr_t function);
/* Whether MACHINE_CALL_AS_SLOT can call the code behind an unbound slot. */
static inline bool machine_can_call_stub(uintptr_t stub);
/* Zeros unless only frame set-up comes before the call. */
static inline struct machine_first_call machine_first_call_of(uintptr_t function);
/* In DWARF's numbering, with the program counter last. */
static inline void machine_registers(const ucontext_t *context, uint64_t *into);
/* Whether a SIGTRAP is one that a single step leaves. */
static inline bool machine_is_step(const siginfo_t *info);

/* Calls function(first, second) so that its return address is `return_instruction`. */
void *machine_call_from(const void *first, const void *second, uintptr_t function,
                        uintptr_t return_instruction);

#if defined __x86_64__
#include "arch/x86_64/machine.h"
#elif defined __aarch64__
#include "arch/aarch64/machine.h"
#else
#error "initwatch runs on x86-64 and aarch64"
#endif
