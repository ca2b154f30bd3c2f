/* Stands in for the shim's start in a JVM that has only -javaagent. It interposes nothing. */
#include "glibc/glibc_private.h"
#include "glibc/handle.h"
#include "runtimes/java_events.h"
#include "thread/startup.h"
#include <stdio.h>

#pragma weak fflush
#pragma weak pthread_self

enum { NAP_NANOSECONDS = 5000000, SILENT_NAPS = 2000, EXIT_NO_VERDICT = 125 };

/* No hold of these is seen here, so they stay unknown. */
struct loader_locks loader_locks;
static int jvm_pid;
static bool is_gate;

uintptr_t handle_from_glibc(void)
{
    return pthread_self();
}

void thread_announce(const struct thread_origin *origin)
{
    thread_identify();
    if (journal)
        thread_record_start(origin);
}

EXPORT jboolean JAVA_METHOD(openJournal)(JNIEnv *env, jclass shim, jstring journal_file,
                                         jboolean gates)
{
    (void)shim;
    const char *path = (*env)->GetStringUTFChars(env, journal_file, NULL);
    if (!path)
        return false;
    bool opened = journal_open(path);
    (*env)->ReleaseStringUTFChars(env, journal_file, path);
    if (!opened)
        return false;
    jvm_pid = (int)SYSCALL(getpid);
    is_gate = gates;
    process_has_threads = true;
    journal_admit_watcher();
    /* The first use of the library's TLS takes the loader's lock, and no later one does. */
    thread_prepare();
    return true;
}

/* Whoever started the JVM expects the reports to exist once it has ended. */
__attribute__((destructor)) static void await_report(void)
{
    if (!journal || SYSCALL(getpid) != jvm_pid)
        return;
    STORE(journal->finished, 1);
    uint64_t heartbeat = 0;
    for (int naps = 0; naps < SILENT_NAPS && !LOAD(journal->reported); naps++) {
        SYSCALL(nanosleep, &((struct timespec){0, NAP_NANOSECONDS}));
        if (heartbeat != LOAD(journal->heartbeat)) {
            heartbeat = LOAD(journal->heartbeat);
            naps = 0;
        }
    }
    uint64_t reported = LOAD(journal->reported);
    if (is_gate && reported != 1) {
        (void)fflush(NULL);
        SYSCALL(exit_group, reported ? reported - 1 : EXIT_NO_VERDICT);
    }
}
