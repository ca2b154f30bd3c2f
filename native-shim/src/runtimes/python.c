#include "runtimes/python.h"
#include "journal/published.h"
#include "runtimes/python_frames.h"
#include "thread/crash.h"
#include "thread/startup.h"

enum { THREAD_LIMIT = 4096, CRASH_CALLS = 100 };

struct python_fork initwatch_python_fork;

/* A thread has a state for each interpreter that it is in. The newest comes first. */
static uintptr_t own_thread(void)
{
    uintptr_t thread = python_next_thread(0);
    for (int i = 0; thread && i < THREAD_LIMIT; i++, thread = python_next_thread(thread))
        if (python_handle_of(thread) == machine_thread_pointer() && python_top_frame(thread))
            return thread;
    return 0;
}

static void record_crash(int pid, int tid)
{
    static char file[512], function[128];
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
        if (left.frame && left.handle != machine_thread_pointer() &&
            fork->left_count < FORK_THREADS)
            fork->left[fork->left_count++] = left;
    }
}

void python_look_in(const struct link_map *map)
{
    if (python_frames_find(map)) {
        STORE(crash_add_frames, record_crash);
        STORE(startup_after_fork, note_fork);
    }
}
