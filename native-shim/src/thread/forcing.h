/* Where `initwatch prove` holds threads back. Only its own build of the shim has the code for that,
 * which is in native-shim/forcing; in the one that run and record use, all of this is nothing. */
#pragma once
#include "base/base.h"

struct hold;

#ifdef FORCING
enum { IS_FORCING = true };
#define IF_FORCING(call) call
#else
enum { IS_FORCING = false };
#define IF_FORCING(call) (void)0
#endif

void forcing_start(void);
/* The calling thread is about to ask for this. */
void forcing_before(struct hold wanted);
void forcing_released(struct hold held);
/* A thread's lineage tells it from the others, and is the same in every run. */
uint64_t forcing_next_lineage(void);
void forcing_thread_began(uint64_t lineage);
/* The agent has named one of its sites. */
void forcing_site_named(uint64_t site, const char *name);
/* JNI's FindClass has given this class. */
void forcing_class_found(void *env, void *type);
