/* What the shim uses in place of libc, which may be uninitialised, interposed or locked. */
#pragma once
#include "arch/machine.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#define EXPORT __attribute__((visibility("default")))
#define OUT_OF_LINE __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define CALLER ((uintptr_t)__builtin_return_address(0))
#define STACK_POINTER MACHINE_FRAME_MARK
#define THIS_CALL                                                      \
    ((struct machine_caller){CALLER, (uintptr_t)__builtin_dwarf_cfa(), \
                             *(const uintptr_t *)__builtin_frame_address(0)})
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)

/* Set once the program has a seccomp filter, which might kill it for any call of ours. */
extern bool sandboxed;

/* Returns minus the error number, and leaves errno alone. */
#define SYSCALL(...) SYSCALL_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYSCALL_PADDED(name, a, b, c, d, e, f, ...)                                      \
    (sandboxed ? -EPERM                                                                  \
               : machine_syscall(SYS_##name, (long)(a), (long)(b), (long)(c), (long)(d), \
                                 (long)(e), (long)(f)))

#define SHIM_FILE_NAME "libinitwatch.so"
#define RANK_VARIABLES                                                                 \
    "RANK=", "SPARK_EXECUTOR_ID=", "OMPI_COMM_WORLD_RANK=", "PMIX_RANK=", "PMI_RANK=", \
        "SLURM_PROCID="

/* Pages may be larger, so this serves only to tell what is as readable as a known address. */
enum { LEAST_PAGE_BYTES = 4096 };
enum { PATH_BYTES = 4096 };

/* A signal's action as the kernel has it, which is not as libc does. */
struct kernel_action {
    uintptr_t handler;
    unsigned long flags;
    uintptr_t restorer;
    uint64_t mask;
};

static inline uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15;
    return hash ^ (hash >> 29);
}

/* Compares memory that may have been unmapped. A requeue of no waiters has no effect. */
static inline long compare_safely(uintptr_t address, uint32_t expected)
{
    return SYSCALL(futex, address, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, address, expected);
}

static inline bool safely_equals(uintptr_t address, uint32_t expected)
{
    return compare_safely(address, expected) >= 0;
}

bool is_readable(uintptr_t address);

size_t text_length(const char *text);
bool text_equals(const char *left, const char *right);
/* What follows the prefix, or NULL if the text starts otherwise. */
const char *text_after(const char *text, const char *prefix);
bool text_has(const char *text, char wanted);
const char *text_file_name(const char *path);
uint64_t text_hash(const char *text);
/* Appends what fits before `limit`, terminates, and returns the new end. */
char *text_append(char *end, const char *limit, const char *text);
void bytes_copy(void *to, const void *from, size_t count);
/* The value of NAME in an environment, given "NAME=". */
const char *environment_value(char *const *environment, const char *prefix);
