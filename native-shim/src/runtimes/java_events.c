#include "runtimes/java_events.h"
#include "thread/forcing.h"
#include "thread/record.h"

const char *java_text(JNIEnv *env, jstring text, char *into)
{
    jsize length = (*env)->GetStringLength(env, text);
    into[0] = '\0';
    (*env)->GetStringUTFRegion(env, text, 0,
                               length < JAVA_TEXT_CHARACTERS ? length : JAVA_TEXT_CHARACTERS, into);
    into[JAVA_TEXT_BYTES - 1] = '\0';
    return into;
}

static void begin(JNIEnv *env, jclass shim, jint activity, jlong site, jstring name)
{
    (void)shim;
    char text[JAVA_TEXT_BYTES];
    RECORD(KIND_BEGIN, VALUES(activity, 0, site, 0, 0), TEXTS(java_text(env, name, text)));
}

static void end(JNIEnv *env, jclass shim, jint activity, jboolean threw)
{
    (void)env, (void)shim;
    RECORD(KIND_END, VALUES(activity, 0, threw ? OUTCOME_FAILED : OUTCOME_SUCCEEDED, 0));
}

static void label(JNIEnv *env, jclass shim, jint resource, jlong id, jstring name)
{
    (void)shim;
    char text[JAVA_TEXT_BYTES];
    RECORD(KIND_LABEL, VALUES(resource, id), TEXTS(java_text(env, name, text)));
    if (resource == RESOURCE_NONE)
        IF_FORCING(forcing_site_named(id, text));
}

static void gap(JNIEnv *env, jclass shim, jstring what)
{
    (void)shim;
    char text[JAVA_TEXT_BYTES];
    RECORD(KIND_GAP, VALUES(LOSS_PREDICTION), TEXTS(java_text(env, what, text)));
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
