#include <jni.h>
#include <pthread.h>

static pthread_mutex_t gates[2];

JNIEXPORT jint JNICALL Java_Gates_lock(JNIEnv *env, jclass type, jint which)
{
    return pthread_mutex_lock(&gates[which]) !=
           0; /* No tail call: the JVM is not to be the caller. */
}

JNIEXPORT jint JNICALL Java_Gates_unlock(JNIEnv *env, jclass type, jint which)
{
    return pthread_mutex_unlock(&gates[which]);
}
