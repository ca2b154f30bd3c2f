/* The native methods of the agent's prover, and the JNI calls that initialise a class. */
#include "meeting.h"
#include "runtimes/java_events.h"
#include "thread/record.h"
#include <jvmti.h>

enum { FRAME_LIMIT = 256 };

static jclass proofs;
static jmethodID touching_class;
static jniNativeInterface before;

void forcing_class_found(void *raw_env, void *type)
{
    JNIEnv *env = raw_env;
    if (!LOAD(touching_class) || !type || (*env)->ExceptionCheck(env))
        return;
    (*env)->CallStaticVoidMethod(env, proofs, touching_class, type, JNI_TRUE);
    (*env)->ExceptionClear(env);
}

#define TOUCHING(result, name)                                                  \
    static result touching_##name(JNIEnv *env, jclass type, const char *member, \
                                  const char *signature)                        \
    {                                                                           \
        result found = before.name(env, type, member, signature);               \
        forcing_class_found((void *)env, type);                                 \
        return found;                                                           \
    }

TOUCHING(jmethodID, GetMethodID)
TOUCHING(jmethodID, GetStaticMethodID)
TOUCHING(jfieldID, GetFieldID)
TOUCHING(jfieldID, GetStaticFieldID)

static void watch_jni(JNIEnv *env, jclass bridge, jclass hooks)
{
    (void)bridge;
    JavaVM *vm = NULL;
    jvmtiEnv *tools = NULL;
    jniNativeInterface *table = NULL;
    proofs = (*env)->NewGlobalRef(env, hooks);
    STORE(touching_class,
          (*env)->GetStaticMethodID(env, hooks, "touching", "(Ljava/lang/Class;Z)V"));
    if ((*env)->GetJavaVM(env, &vm) != JNI_OK ||
        (*vm)->GetEnv(vm, (void **)&tools, JVMTI_VERSION_1_2) != JNI_OK)
        return;
    if ((*tools)->GetJNIFunctionTable(tools, &table) == JVMTI_ERROR_NONE) {
        bytes_copy(&before, table, sizeof before);
        table->GetMethodID = touching_GetMethodID;
        table->GetStaticMethodID = touching_GetStaticMethodID;
        table->GetFieldID = touching_GetFieldID;
        table->GetStaticFieldID = touching_GetStaticFieldID;
        (*tools)->SetJNIFunctionTable(tools, table);
        (*tools)->Deallocate(tools, (unsigned char *)table);
    }
    (*tools)->DisposeEnvironment(tools);
}

static void arrive(JNIEnv *env, jclass bridge, jint party)
{
    (void)env, (void)bridge;
    thread_prepare();
    meeting_arrive(party);
}

static void in_position(JNIEnv *env, jclass bridge, jint party, jboolean has_met)
{
    (void)env, (void)bridge;
    meeting_record_position(party, has_met);
}

static void nap(JNIEnv *env, jclass bridge, jint milliseconds)
{
    (void)env, (void)bridge;
    meeting_nap(milliseconds);
}

static void class_cycle(JNIEnv *env, jclass bridge, jstring outer, jstring inner, jstring closer,
                        jlongArray sites)
{
    (void)bridge;
    char names[3][JAVA_TEXT_BYTES];
    uint64_t values[1 + FRAME_LIMIT];
    jsize count = (*env)->GetArrayLength(env, sites);
    values[0] = count < FRAME_LIMIT ? count : FRAME_LIMIT;
    (*env)->GetLongArrayRegion(env, sites, 0, (jsize)values[0], (jlong *)values + 1);
    RECORD(KIND_CLASS_CYCLE, .values = values, .value_count = 1 + values[0],
           TEXTS(java_text(env, outer, names[0]), java_text(env, inner, names[1]),
                 java_text(env, closer, names[2])));
}

static void called_first(JNIEnv *env, jclass bridge)
{
    (void)env, (void)bridge;
    RECORD(KIND_CALLED_FIRST, .value_count = 0);
}

/* Returns the folder of the plan. */
EXPORT jstring Java_org_initwatch_agent_prove_Bridge_bind(JNIEnv *env, jclass bridge)
{
    static const JNINativeMethod methods[] = {
        {"watchJni", "(Ljava/lang/Class;)V", (void *)watch_jni},
        {"arrive", "(I)V", (void *)arrive},
        {"inPosition", "(IZ)V", (void *)in_position},
        {"nap", "(I)V", (void *)nap},
        {"classCycle", "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;[J)V",
         (void *)class_cycle},
        {"calledFirst", "()V", (void *)called_first},
    };
    return (*env)->RegisterNatives(env, bridge, methods, COUNT(methods)) == JNI_OK
               ? (*env)->NewStringUTF(env, plan_folder)
               : NULL;
}
