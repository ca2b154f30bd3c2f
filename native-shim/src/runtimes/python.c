#include "runtimes/python.h"
#include "glibc/dynamic.h"
#include "glibc/handle.h"
#include "glibc/objects.h"
#include "journal/published.h"
#include "runtimes/python_frames.h"
#include "thread/callers.h"
#include "thread/crash.h"
#include "thread/startup.h"

enum {
    THREAD_LIMIT = 4096,
    CRASH_CALLS = 100,
    ORDER_CALLS = 32,
    FILE_BYTES = 512,
    FUNCTION_BYTES = 128
};

struct python_fork initwatch_python_fork;
static const struct link_map *interpreter;
/* It only reads a thread-local, and so is safe where the list of threads may be changing. */
static uintptr_t (*state_of_this_thread)(void);

/* A thread has a state for each interpreter that it is in. The newest comes first. */
static uintptr_t own_thread(void)
{
    uintptr_t thread = python_next_thread(0);
    for (int i = 0; thread && i < THREAD_LIMIT; i++, thread = python_next_thread(thread))
        if (python_handle_of(thread) == handle_of_this_thread() && python_top_frame(thread))
            return thread;
    return 0;
}

static void record_crash(int pid, int tid)
{
    static char file[FILE_BYTES], function[FUNCTION_BYTES];
    struct python_walk walk = python_walk_of(own_thread());
    struct python_call call;
    for (int i = 0; i < CRASH_CALLS && python_next_call(&walk, &call); i++) {
        python_file_of(&call, file, sizeof file);
        python_function_of(&call, function, sizeof function);
        journal_append(pid, tid,
                       &(struct event){KIND_CRASHED_CALL, VALUES(call.entry, python_line_of(&call)),
                                       TEXTS(file, function)});
    }
}

static void record_callers(void *room, size_t bytes)
{
    struct {
        uint64_t values[1 + 2 * ORDER_CALLS];
        const char *texts[2 * ORDER_CALLS];
        char files[ORDER_CALLS][FILE_BYTES], functions[ORDER_CALLS][FUNCTION_BYTES];
    } *calls = room;
    /* A program may have closed the library that Python is in. */
    const struct object *host = objects_at((uintptr_t)state_of_this_thread);
    if (sizeof *calls > bytes || !host || host->map != interpreter ||
        !is_readable((uintptr_t)state_of_this_thread))
        return;
    struct python_walk walk = python_walk_of(state_of_this_thread());
    struct python_call call;
    size_t count = 0;
    for (; count < ORDER_CALLS && python_next_call(&walk, &call); count++) {
        python_file_of(&call, calls->files[count], FILE_BYTES);
        python_function_of(&call, calls->functions[count], FUNCTION_BYTES);
        calls->values[1 + 2 * count] = call.entry;
        calls->values[2 + 2 * count] = python_line_of(&call);
        calls->texts[2 * count] = calls->files[count];
        calls->texts[2 * count + 1] = calls->functions[count];
    }
    calls->values[0] = count;
    if (count)
        journal_append(self.pid, self.tid,
                       &(struct event){KIND_SCRIPT_CALLERS, calls->values, 1 + 2 * count,
                                       calls->texts, 2 * count});
}

/* Python is about to forget the other threads, but leaves their frames where they are. */
static void note_fork(void)
{
    struct python_fork *fork = &initwatch_python_fork;
    struct python_walk walk = python_walk_of(own_thread());
    struct python_call call;
    for (fork->call_count = 0; fork->call_count < FORK_CALLS && python_next_call(&walk, &call);)
        fork->calls[fork->call_count++] = (struct fork_call){call.code, call.offset};
    /* Those that an earlier fork left behind stay in the list. */
    uintptr_t thread = python_next_thread(0);
    for (int i = 0; thread && i < THREAD_LIMIT; i++, thread = python_next_thread(thread)) {
        struct left_thread left = {python_handle_of(thread), python_top_frame(thread)};
        if (left.frame && left.handle != handle_of_this_thread() && fork->left_count < FORK_THREADS)
            fork->left[fork->left_count++] = left;
    }
}

void python_look_in(const struct link_map *map)
{
    if (python_frames_find(map)) {
        STORE(crash_add_frames, record_crash);
        STORE(startup_after_fork, note_fork);
        interpreter = map;
        state_of_this_thread =
            (uintptr_t(*)(void))dynamic_address(map, "PyGILState_GetThisThreadState");
        if (state_of_this_thread)
            STORE(callers_add_script, record_callers);
    }
}
