/* Shared by entries.S and C. Thunk i calls its handler with i after the caller's arguments. */
#pragma once

#ifdef __aarch64__
#define THUNK_BYTES 12
#else
#define THUNK_BYTES 10
#endif
#define CONSTRUCTOR_THUNKS 4096
#define TOOL_THUNKS 64
