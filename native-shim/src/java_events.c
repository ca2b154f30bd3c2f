#include "java_events.h"
#include "thread.h"

/* A character takes at most three bytes. The stack is safe to use: the JVM keeps 80 KiB of it for
 * native methods. */
enum { TEXT_CHARACTERS = 1024, TEXT_BYTES = 3 * TEXT_CHARACTERS + 1 };

static const char *copy_text(JNIEnv *env, jstring text, char *into)
{
    jsize length = (*env)->GetStringLength(env, text);
    into[0] = '\0';
    (*env)->GetStringUTFRegion(env, text, 0, length < TEXT_CHARACTERS ? length : TEXT_CHARACTERS,
                               into);
    into[TEXT_BYTES - 1] = '\0';
    return into;
}

static void begin(JNIEnv *env, jclass shim, jint activity, jlong site, jstring name)
{
    (void)shim;
    char text[TEXT_BYTES];
    RECORD(KIND_BEGIN, VALUES(activity, 0, site, 0, 0), TEXTS(copy_text(env, name, text)));
}

static void end(JNIEnv *env, jclass shim, jint activity, jboolean threw)
{
    (void)env, (void)shim;
    RECORD(KIND_END, VALUES(activity, 0, threw ? OUTCOME_FAILED : OUTCOME_SUCCEEDED, 0));
}

static void label(JNIEnv *env, jclass shim, jint resource, jlong id, jstring name)
{
    (void)shim;
    char text[TEXT_BYTES];
    RECORD(KIND_LABEL, VALUES(resource, id), TEXTS(copy_text(env, name, text)));
}

static void gap(JNIEnv *env, jclass shim, jstring what)
{
    (void)shim;
    char text[TEXT_BYTES];
    RECORD(KIND_GAP, VALUES(LOSS_PREDICTION), TEXTS(copy_text(env, what, text)));
}

bool java_events_bind(JNIEnv *env, jclass shim)
{
    static const JNINativeMethod methods[] = {
        {"begin", "(IJLjava/lang/String;)V", (void *)begin},
        {"end", "(IZ)V", (void *)end},
        {"label", "(IJLjava/lang/String;)V", (void *)label},
        {"gap", "(Ljava/lang/String;)V", (void *)gap},
    };
    return (*env)->RegisterNatives(env, shim, methods, COUNT(methods)) == JNI_OK;
}
