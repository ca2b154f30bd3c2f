/* Orders a Java thread after the one that started it. The shim learns that from pthread_create,
 * which this library cannot hook. */
#include "runtimes/java_events.h"
#include "thread/channels.h"
#include "thread/startup.h"
#include <jvmti.h>

enum { LAUNCH_SLOTS = 4096, PROBES = 64, FREE = 0, CLAIMED = -1 };

/* By the new thread's Java id. Thread.start returns before that thread has read its slot. */
static struct launch {
    jlong thread_id;
    uint32_t clock;
    struct thread_origin origin;
} launches[LAUNCH_SLOTS];
static jfieldID id_field;

/* Claims one of a thread's slots that is in this state, or returns NULL. */
static struct launch *claim(jlong id, jlong state)
{
    for (uint64_t probe = 0; probe < PROBES; probe++) {
        struct launch *launch = &launches[(mix(0, id) + probe) % LAUNCH_SLOTS];
        jlong expected = state;
        if (LOAD(launch->thread_id) == state &&
            __atomic_compare_exchange_n(&launch->thread_id, &expected, CLAIMED, false,
                                        __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            return launch;
    }
    return NULL;
}

static void starting(JNIEnv *env, jclass shim, jobject thread)
{
    (void)shim;
    jlong id = (*env)->GetLongField(env, thread, id_field);
    thread_prepare();
    self.signals++;
    struct launch *launch = claim(id, FREE);
    if (launch) {
        channels_settle();
        launch->clock = clocks_publish();
        launch->origin = (struct thread_origin){0, self.tid, self.epoch++};
        STORE(launch->thread_id, id);
    }
}

static void JNICALL began(jvmtiEnv *tools, JNIEnv *env, jthread thread)
{
    (void)tools;
    jlong id = (*env)->GetLongField(env, thread, id_field);
    struct launch *launch = id > 0 ? claim(id, id) : NULL;
    if (launch) {
        thread_announce(&launch->origin);
        self.clock = launch->clock;
        STORE(launch->thread_id, FREE);
    }
}

EXPORT jboolean JAVA_METHOD(followThreads)(JNIEnv *env, jclass shim)
{
    static const JNINativeMethod method = {"starting", "(Ljava/lang/Thread;)V", (void *)starting};
    static const jvmtiEventCallbacks callbacks = {.ThreadStart = began};
    JavaVM *vm = NULL;
    jvmtiEnv *tools = NULL;
    jclass type = (*env)->FindClass(env, "java/lang/Thread");
    id_field = type ? (*env)->GetFieldID(env, type, "tid", "J") : NULL;
    return id_field && (*env)->RegisterNatives(env, shim, &method, 1) == JNI_OK &&
           (*env)->GetJavaVM(env, &vm) == JNI_OK &&
           (*vm)->GetEnv(vm, (void **)&tools, JVMTI_VERSION_1_2) == JNI_OK &&
           (*tools)->SetEventCallbacks(tools, &callbacks, sizeof callbacks) == JVMTI_ERROR_NONE &&
           (*tools)->SetEventNotificationMode(tools, JVMTI_ENABLE, JVMTI_EVENT_THREAD_START,
                                              NULL) == JVMTI_ERROR_NONE;
}
