/* The agent's native methods that put Java's locks on the shim's stack of holds. */
#include "glibc/handle.h"
#include "runtimes/java_events.h"
#include "thread/channels.h"
#include "thread/joins.h"
#include "thread/order.h"
#include <jvmti.h>

enum { CALLER_LIMIT = 64 };

static jclass hooks;
static jmethodID found_class;
static jfieldID read_lock_state, write_lock_state;
static jclass (*real_find_class)(JNIEnv *, const char *);

static jboolean hold(JNIEnv *env, jclass shim, jint resource, jlong id, jlong site, jboolean asks)
{
    (void)env, (void)shim;
    struct hold taken = hold_of(resource, (const void *)id, site);
    thread_prepare();
    IF_FORCING(forcing_before(taken));
    bool is_new = asks && self.top > HOLDS_EMPTY && order_note_request(taken);
    thread_push(taken);
    return is_new;
}

_Static_assert(offsetof(struct thread, holds) == 32 && offsetof(struct thread, fresh_lock) == 424 &&
                   offsetof(struct thread, known_top) == 432 && HOLD_SLOTS == 22,
               "as in HoldTable.java");

static jlong thread_state(JNIEnv *env, jclass shim)
{
    (void)env, (void)shim;
    thread_prepare();
    return IS_FORCING ? 0 : (jlong)&self;
}

static jboolean request(JNIEnv *env, jclass shim, jint resource, jlong id, jlong site)
{
    (void)env, (void)shim;
    return order_note_request(hold_of(resource, (const void *)id, site));
}

static void callers(JNIEnv *env, jclass shim, jlong wanted, jlongArray sites)
{
    (void)shim;
    uint64_t values[2 + CALLER_LIMIT];
    jsize count = (*env)->GetArrayLength(env, sites);
    count = count < CALLER_LIMIT ? count : CALLER_LIMIT;
    values[0] = wanted;
    values[1] = count;
    (*env)->GetLongArrayRegion(env, sites, 0, count, (jlong *)values + 2);
    RECORD(KIND_JAVA_CALLERS, .values = values, .value_count = 2 + count);
}

/* An executor has its number on its command line, where the shim does not look. */
static void rank(JNIEnv *env, jclass shim, jstring setting)
{
    (void)shim;
    char text[JAVA_TEXT_BYTES];
    RECORD(KIND_RANK_VARIABLE, TEXTS(java_text(env, setting, text)));
}

static void send(JNIEnv *env, jclass shim, jlong channel, jboolean is_semaphore)
{
    (void)env, (void)shim;
    thread_prepare();
    (is_semaphore ? channels_post : channels_send)(channel);
}

static void receive(JNIEnv *env, jclass shim, jlong channel, jboolean is_semaphore, jboolean all)
{
    (void)env, (void)shim;
    if (is_semaphore)
        channels_take(channel);
    else
        channels_receive(channel, all);
}

static jboolean knows_any_order(JNIEnv *env, jclass shim)
{
    (void)env, (void)shim;
    return self.has_news || self.clock;
}

static jint signals(JNIEnv *env, jclass shim)
{
    (void)env, (void)shim;
    return (jint)self.signals;
}

/* An object's monitor and the lock that it is have the same id. */
static void release(JNIEnv *env, jclass shim, jint resource, jlong id)
{
    (void)env, (void)shim;
    for (uint32_t slot = self.top; slot > HOLDS_EMPTY; slot--) {
        if (self.holds[slot].address == (uintptr_t)id &&
            hold_resource(self.holds[slot]) == (enum resource)resource) {
            thread_remove(slot);
            return;
        }
    }
    self.unlisted_holds -= self.unlisted_holds > 0;
}

/* The same handle again gives a thread a new name. */
static void name_thread(JNIEnv *env, jclass shim, jstring name)
{
    (void)shim;
    char text[JAVA_TEXT_BYTES];
    RECORD(KIND_THREAD_START, VALUES(handle_of_this_thread(), PUBLISHED_STATE, 0, 0, 0),
           TEXTS(java_text(env, name, text)));
}

static jint tid(JNIEnv *env, jclass shim)
{
    (void)env, (void)shim;
    thread_prepare();
    return self.tid;
}

/* Java's threads are detached, so the handle of an ended one may be another's by now. */
static void joined(JNIEnv *env, jclass shim, jint ended_tid)
{
    (void)env, (void)shim;
    joins_end(ended_tid);
}

static jobject shared_state(JNIEnv *env, jclass shim, jobject half, jint resource)
{
    (void)shim;
    jfieldID state = resource == RESOURCE_READ_LOCK ? read_lock_state : write_lock_state;
    return state ? (*env)->GetObjectField(env, half, state) : NULL;
}

static jfieldID find_state_field(JNIEnv *env, const char *half)
{
    jclass type = (*env)->FindClass(env, half);
    jfieldID field =
        type ? (*env)->GetFieldID(env, type, "sync",
                                  "Ljava/util/concurrent/locks/ReentrantReadWriteLock$Sync;")
             : NULL;
    (*env)->ExceptionClear(env);
    return field;
}

static bool is_of_jdk(const char *name)
{
    return *name == '[' || text_after(name, "java/") || text_after(name, "jdk/") ||
           text_after(name, "sun/");
}

/* FindClass waits for the class's initialiser. It picks a loader by the Java frames on the stack,
 * so a wrapper does not change its answer. */
static jclass find_class(JNIEnv *env, const char *name)
{
    IF_FORCING(forcing_before(hold_of(RESOURCE_JAVA_CLASS, NULL, CALLER)));
    jclass found = real_find_class(env, name);
    if (!found || is_of_jdk(name) || (*env)->ExceptionCheck(env))
        return found;
    IF_FORCING(forcing_class_found((void *)env, found));
    jstring text = (*env)->NewStringUTF(env, name);
    if (text)
        (*env)->CallStaticVoidMethod(env, hooks, found_class, text, (jlong)CALLER);
    (*env)->ExceptionClear(env);
    (*env)->DeleteLocalRef(env, text);
    return found;
}

static bool wrap_find_class(JNIEnv *env)
{
    JavaVM *vm = NULL;
    jvmtiEnv *tools = NULL;
    jniNativeInterface *table = NULL;
    jclass local = (*env)->FindClass(env, "java/lang/InitwatchHooks");
    hooks = local ? (*env)->NewGlobalRef(env, local) : NULL;
    found_class =
        hooks ? (*env)->GetStaticMethodID(env, hooks, "found", "(Ljava/lang/String;J)V") : NULL;
    if (!found_class || (*env)->GetJavaVM(env, &vm) != JNI_OK ||
        (*vm)->GetEnv(vm, (void **)&tools, JVMTI_VERSION_1_2) != JNI_OK)
        return false;
    bool wrapped = (*tools)->GetJNIFunctionTable(tools, &table) == JVMTI_ERROR_NONE;
    if (wrapped) {
        real_find_class = table->FindClass;
        table->FindClass = find_class;
        wrapped = (*tools)->SetJNIFunctionTable(tools, table) == JVMTI_ERROR_NONE;
        (*tools)->Deallocate(tools, (unsigned char *)table);
    }
    (*tools)->DisposeEnvironment(tools);
    return wrapped;
}

EXPORT jboolean JAVA_METHOD(bind)(JNIEnv *env, jclass shim, jboolean predicts)
{
    static const JNINativeMethod methods[] = {
        {"hold", "(IJJZ)Z", (void *)hold},
        {"threadState", "()J", (void *)thread_state},
        {"request", "(IJJ)Z", (void *)request},
        {"callers", "(J[J)V", (void *)callers},
        {"rank", "(Ljava/lang/String;)V", (void *)rank},
        {"send", "(JZ)V", (void *)send},
        {"receive", "(JZZ)V", (void *)receive},
        {"knowsAnyOrder", "()Z", (void *)knows_any_order},
        {"signals", "()I", (void *)signals},
        {"release", "(IJ)V", (void *)release},
        {"nameThread", "(Ljava/lang/String;)V", (void *)name_thread},
        {"tid", "()I", (void *)tid},
        {"joined", "(I)V", (void *)joined},
        {"sharedState", "(Ljava/lang/Object;I)Ljava/lang/Object;", (void *)shared_state},
    };
    if (!journal || real_find_class)
        return false;
    read_lock_state =
        find_state_field(env, "java/util/concurrent/locks/ReentrantReadWriteLock$ReadLock");
    write_lock_state =
        find_state_field(env, "java/util/concurrent/locks/ReentrantReadWriteLock$WriteLock");
    return java_events_bind(env, shim) &&
           (*env)->RegisterNatives(env, shim, methods, COUNT(methods)) == JNI_OK &&
           (!predicts || wrap_find_class(env));
}
