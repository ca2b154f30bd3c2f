#include <jni.h>

__attribute__((constructor)) static void call_java(void)
{
    JavaVM *vm;
    JNIEnv *env;
    jsize count;
    JNI_GetCreatedJavaVMs(&vm, 1, &count);
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    jclass upcall = (*env)->FindClass(env, "Upcall");
    (*env)->CallStaticVoidMethod(env, upcall, (*env)->GetStaticMethodID(env, upcall, "run", "()V"));
}
