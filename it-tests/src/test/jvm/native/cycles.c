#include <jni.h>

JNIEXPORT void JNICALL Java_Cycles_00024Binding_findHandle(JNIEnv *env, jclass binding)
{
    (void)binding;
    (*env)->FindClass(env, "Cycles$Handle");
}
