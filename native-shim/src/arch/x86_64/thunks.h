/* Shared by entries.S and C. Thunk i calls its handler with i after the caller's arguments. */
#pragma once

#define THUNK_BYTES 10
#define CONSTRUCTOR_THUNKS 4096
#define TOOL_THUNKS 64
