#include <jni.h>

/* As Netty's epoll transport does, it looks up a class whose initialiser needs sun.nio.ch.IOUtil.
 */
JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved)
{
    JNIEnv *env;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    jclass upcall = (*env)->FindClass(env, "Upcall");
    (*env)->CallStaticVoidMethod(env, upcall, (*env)->GetStaticMethodID(env, upcall, "run", "()V"));
    (*env)->FindClass(env, "sun/nio/ch/FileChannelImpl");
    return JNI_VERSION_1_8;
}
