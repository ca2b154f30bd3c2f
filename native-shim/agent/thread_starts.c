/* Orders a Java thread after the one that started it. The shim learns that from pthread_create,
 * which this library cannot hook. */
#include "runtimes/java_events.h"
#include "thread/channels.h"
#include "thread/startup.h"
#include <jvmti.h>

enum { LAUNCH_SLOTS = 1024 };

/* By the new thread's Java id. Thread.start returns before that thread has read its slot. */
static struct launch {
    jlong thread_id;
    uint32_t clock;
    struct thread_origin origin;
} launches[LAUNCH_SLOTS];
static jfieldID id_field;

static void starting(JNIEnv *env, jclass shim, jobject thread)
{
    (void)shim;
    jlong id = (*env)->GetLongField(env, thread, id_field);
    struct launch *launch = &launches[(uint64_t)id % LAUNCH_SLOTS];
    thread_prepare();
    self.signals++;
    channels_settle();
    STORE(launch->thread_id, 0);
    launch->clock = clocks_publish();
    launch->origin = (struct thread_origin){0, self.tid, self.epoch++};
    STORE(launch->thread_id, id);
}

static void JNICALL began(jvmtiEnv *tools, JNIEnv *env, jthread thread)
{
    (void)tools;
    jlong id = (*env)->GetLongField(env, thread, id_field);
    struct launch *slot = &launches[(uint64_t)id % LAUNCH_SLOTS];
    if (!id || LOAD(slot->thread_id) != id)
        return;
    struct launch launch = *slot;
    if (__atomic_compare_exchange_n(&slot->thread_id, &id, 0, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_RELAXED)) {
        thread_announce(&launch.origin);
        self.clock = launch.clock;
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
