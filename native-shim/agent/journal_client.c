/* Stands in for the shim in a JVM that has only -javaagent. It interposes nothing, and takes none
 * of the static TLS that the program's own libraries may need. */
#include "runtimes/java_events.h"
#include "thread/record.h"
#include <sys/prctl.h>

enum { NAP_NANOSECONDS = 5000000, SILENT_NAPS = 2000 };

static int jvm_pid;

void thread_record(const struct event *event)
{
    journal_append(jvm_pid, (int)SYSCALL(gettid), event);
}

EXPORT jboolean JAVA_METHOD(connectAlone)(JNIEnv *env, jclass shim, jstring journal_file)
{
    const char *path = (*env)->GetStringUTFChars(env, journal_file, NULL);
    if (!path)
        return false;
    bool opened = journal_open(path);
    (*env)->ReleaseStringUTFChars(env, journal_file, path);
    if (!opened)
        return false;
    jvm_pid = (int)SYSCALL(getpid);
    journal_admit_watcher();
    return java_events_bind(env, shim);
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
}
