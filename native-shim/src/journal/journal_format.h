/* The journal's layout; docs/formats.md describes it, and a test holds the Java side to it. */
#pragma once
#include <stdint.h>

#define JOURNAL_VARIABLE "INITWATCH_JOURNAL"
#define JOURNAL_MAGIC 0x4c4e524a54494e49 /* "INITJRNL" */
#define JOURNAL_TAG_FACTOR 0x9e3779b97f4a7c15

enum {
    JOURNAL_VERSION = 1,
    JOURNAL_DATA_OFFSET = 256,
    JOURNAL_CAPACITY = 64 << 20,
    JOURNAL_FIRST_SIZE = 128 << 10,
    JOURNAL_RECORD_LIMIT = 64 << 10,
    /* A commit word is, from the top: position tag, checksum, length in words, kind. */
    COMMIT_LENGTH_SHIFT = 8,
    COMMIT_CHECKSUM_SHIFT = 22,
    COMMIT_TAG_SHIFT = 40,
};

/* Positions count bytes since the start of the run; the data is a ring of JOURNAL_CAPACITY. */
struct journal_header {
    uint64_t magic;
    uint64_t version;
    uint64_t file_size;     /* in the lower half; the upper half is a check on it */
    uint64_t reserved;      /* the position of the next record */
    uint64_t consumed;      /* the watcher has logged everything before this position */
    uint64_t lost_records;  /* for want of room */
    uint64_t lost_requests; /* given up earlier than other records */
    uint64_t ptracer;       /* the process that Yama should let inspect the writers, or 0 */
    uint64_t heartbeat;     /* the watcher changes it while it works */
    uint64_t finished;      /* 1 plus the command's wait status, once it has ended */
    uint64_t reported;      /* once an adopted JVM's watcher has ended, 1 plus its verdict */
    uint64_t kernel;        /* tells the running kernel that made the journal from others, or 0 */
    uint64_t stepped;       /* the thread that the watcher is single-stepping, or 0 */
};

struct journal_record {
    uint64_t commit; /* written last */
    uint64_t time;
    int32_t pid;
    int32_t tid;
    uint32_t value_count;
    uint32_t text_bytes;
    uint64_t values[]; /* followed by the texts, each ending in a zero byte */
};

enum event_kind {
    KIND_UNFINISHED = 0,
    KIND_RUN_START = 1,
    KIND_PROCESS_START = 2,
    KIND_FORKED = 3,
    KIND_PROCESS_END = 4,
    KIND_THREAD_START = 5,
    KIND_THREAD_JOINED = 6,
    KIND_OBJECT_LOADED = 7,
    KIND_OBJECT_UNLOADED = 8,
    KIND_BEGIN = 9,
    KIND_END = 10,
    KIND_SYMBOL_LOOKUP = 11,
    KIND_LOAD_ERROR = 12,
    KIND_REQUEST = 13,
    KIND_BLOCKED = 15,
    KIND_UNBLOCKED = 16,
    KIND_HANDED_OVER = 17,
    KIND_FATAL_SIGNAL = 18,
    KIND_LABEL = 19,
    KIND_GAP = 20,
    KIND_RANK_VARIABLE = 21,
    KIND_ALARM_SET = 27,
    KIND_JOINING = 28,
    KIND_LOCK_RENEWED = 29,
    KIND_CRASHED_CALL = 30,
    KIND_LINK_TARGET = 31,
    KIND_CHILD_KILLED = 32,
    KIND_HELD_IN_LOAD = 33,
    KIND_TURN = 34,
    KIND_NATIVE_CALLERS = 35,
    KIND_SCRIPT_CALLERS = 36,
    KIND_JAVA_CALLERS = 37,
    KIND_LOCK_MADE = 38,
    KIND_IN_POSITION = 39,
    KIND_CLASS_CYCLE = 40,
    KIND_CALLED_FIRST = 41,
    KIND_PADDING = 255,
};

enum activity {
    ACTIVITY_DLOPEN,
    ACTIVITY_DLMOPEN,
    ACTIVITY_DLCLOSE,
    ACTIVITY_CONSTRUCTOR,
    ACTIVITY_OMPT_START,
    ACTIVITY_OMPT_INITIALIZE,
    ACTIVITY_ROCPROFILER_CONFIGURE,
    ACTIVITY_CUDA_INJECTION,
    ACTIVITY_EXIT,
    ACTIVITY_JAVA_LOAD,
    ACTIVITY_JNI_ONLOAD,
    ACTIVITY_HSA_TOOL_LOAD = 15,
};

enum outcome {
    OUTCOME_UNKNOWN,
    OUTCOME_SUCCEEDED,
    OUTCOME_FAILED,
    OUTCOME_SUCCEEDED_EARLIER,
    OUTCOME_FAILED_EARLIER,
    OUTCOME_UNKNOWN_EARLIER,
};

enum loss { LOSS_RECORDS, LOSS_PROCESS, LOSS_PROBE, LOSS_PREDICTION, LOSS_LOG, LOSS_SHIM };

enum resource {
    RESOURCE_NONE,
    RESOURCE_MUTEX,
    RESOURCE_READ_LOCK,
    RESOURCE_WRITE_LOCK,
    RESOURCE_SPIN_LOCK,
    RESOURCE_ONCE,
    RESOURCE_GUARD,
    RESOURCE_LOADER_LOCK,
    RESOURCE_LOADER_LIST_LOCK,
    RESOURCE_LOADER_TLS_LOCK,
    RESOURCE_GIL,
    RESOURCE_THREAD,
    RESOURCE_JAVA_CLASS = 21,
    RESOURCE_JAVA_LIBRARY_LOCK = 24,
};

enum trait {
    TRAIT_PROGRAM = 1,
    TRAIT_CONSTRUCTORS_WATCHED = 2,
    TRAIT_OPENMP_RUNTIME = 4,
    TRAIT_OMPT_TOOL = 8,
    TRAIT_ROCPROFILER_TOOL = 16,
    TRAIT_CUDA_TOOL = 32,
    TRAIT_ROCPROFILER_SDK = 64,
};
