/* Reads CPython's threads and frames. They may be damaged, so what cannot be read is zero. */
#pragma once
#include "base/base.h"
#include <link.h>

/* True for the object that makes a Python of a known version complete. */
bool python_frames_find(const struct link_map *map);

/* The thread state after this one, in any interpreter; the first one after 0. */
uintptr_t python_next_thread(uintptr_t thread);
uintptr_t python_handle_of(uintptr_t thread);
uintptr_t python_top_frame(uintptr_t thread);

struct python_call {
    uintptr_t code;
    intptr_t offset; /* of the instruction, in bytes */
    /* If C called this frame: a place in that C frame, or 1 where that is not known. */
    uintptr_t entry;
};

/* A walk outwards through one thread's frames. */
struct python_walk {
    uintptr_t frame, c_frame;
};

struct python_walk python_walk_of(uintptr_t thread);
bool python_next_call(struct python_walk *walk, struct python_call *call);

int python_line_of(const struct python_call *call);
/* Both in UTF-8, cut to fit. */
void python_file_of(const struct python_call *call, char *text, size_t size);
void python_function_of(const struct python_call *call, char *text, size_t size);
