#include <jni.h>
#include <pthread.h>

static pthread_mutex_t left = PTHREAD_MUTEX_INITIALIZER, right = PTHREAD_MUTEX_INITIALIZER;
static _Atomic int arrived;

JNIEXPORT void JNICALL Java_Hangs_00024Unpacked_lockBoth(JNIEnv *env, jclass type,
                                                         jboolean forwards, jboolean meet)
{
    pthread_mutex_lock(forwards ? &left : &right);
    for (arrived++; meet && arrived < 2;)
        ;
    pthread_mutex_lock(forwards ? &right : &left);
    pthread_mutex_unlock(&left);
    pthread_mutex_unlock(&right);
}
