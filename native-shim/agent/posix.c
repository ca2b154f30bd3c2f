/* The native methods of the agent's Posix class, with which it starts its own watcher. */
#include "base/base.h"
#include <fcntl.h>
#include <jni.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <unistd.h>

/* Weak, so that the library names no version of glibc, and gets these from the JVM's. */
#pragma weak environ
#pragma weak posix_spawn
#pragma weak posix_spawn_file_actions_addclose
#pragma weak posix_spawn_file_actions_adddup2
#pragma weak posix_spawn_file_actions_addopen
#pragma weak posix_spawn_file_actions_destroy
#pragma weak posix_spawn_file_actions_init
#pragma weak posix_spawnattr_init
#pragma weak posix_spawnattr_setflags
#pragma weak strerror

#define POSIX_METHOD(name) Java_org_initwatch_agent_start_Posix_##name

enum { OUTPUT_BYTES = 2 * PATH_BYTES };

static void throw_error(JNIEnv *env, const char *action, const char *path, int error)
{
    char text[PATH_BYTES];
    const char *parts[] = {"cannot ", action, " ", path, ": ", strerror(error)};
    char *end = text;
    for (size_t i = 0; i < COUNT(parts); i++)
        end = text_append(end, text + sizeof text, parts[i]);
    jclass type = (*env)->FindClass(env, "java/io/IOException");
    if (type)
        (*env)->ThrowNew(env, type, text);
}

EXPORT void POSIX_METHOD(symlink)(JNIEnv *env, jclass posix, jbyteArray target, jbyteArray name)
{
    (void)posix;
    jbyte *target_path = (*env)->GetByteArrayElements(env, target, NULL);
    if (!target_path)
        return;
    jbyte *path = (*env)->GetByteArrayElements(env, name, NULL);
    if (path) {
        int error = (int)-SYSCALL(symlinkat, target_path, AT_FDCWD, path);
        if (error)
            throw_error(env, "make the link", (char *)path, error);
        (*env)->ReleaseByteArrayElements(env, name, path, JNI_ABORT);
    }
    (*env)->ReleaseByteArrayElements(env, target, target_path, JNI_ABORT);
}

/* Returns an error number. */
static int start(pid_t *child, char **command, int output, const jint *descriptors, jsize count)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    /* An old glibc would otherwise fork, which a JVM with a large heap may be refused. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_USEVFORK);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (!error)
        error = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    /* The watcher must not keep a pipe open that the program closes. */
    for (jsize i = 0; i < count; i++)
        if (descriptors[i] > STDERR_FILENO)
            posix_spawn_file_actions_addclose(&actions, descriptors[i]);
    if (!error)
        error = posix_spawn(child, command[0], &actions, &attributes, command, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Returns the length, or -1 after too long a silence. */
static long read_to_end(int input, jbyte *into, int seconds)
{
    long length = 0;
    for (long got = -EINTR; got > 0 || got == -EINTR;) {
        struct pollfd readable = {input, POLLIN, 0};
        struct timespec limit = {seconds, 0};
        got = SYSCALL(ppoll, &readable, 1, &limit);
        if (got == 0)
            return -1;
        if (got > 0)
            got = SYSCALL(read, input, into + length, OUTPUT_BYTES - length);
        length += got > 0 ? got : 0;
    }
    return length;
}

static jbyteArray output_of(JNIEnv *env, char **command, jintArray descriptors, int seconds)
{
    jsize count = (*env)->GetArrayLength(env, descriptors);
    jint *numbers = (*env)->GetIntArrayElements(env, descriptors, NULL);
    if (!numbers)
        return NULL;
    int ends[2] = {-1, -1};
    pid_t child = 0;
    int error = (int)-SYSCALL(pipe2, ends, O_CLOEXEC);
    if (!error)
        error = start(&child, command, ends[1], numbers, count);
    (*env)->ReleaseIntArrayElements(env, descriptors, numbers, JNI_ABORT);
    SYSCALL(close, ends[1]);
    jbyte output[OUTPUT_BYTES];
    long length = error ? 0 : read_to_end(ends[0], output, seconds);
    SYSCALL(close, ends[0]);
    if (error) {
        throw_error(env, "run", command[0], error);
        return NULL;
    }
    if (length < 0)
        SYSCALL(kill, child, SIGKILL);
    while (SYSCALL(wait4, child) == -EINTR)
        ;
    jbyteArray result = length < 0 ? NULL : (*env)->NewByteArray(env, (jsize)length);
    if (result)
        (*env)->SetByteArrayRegion(env, result, 0, (jsize)length, output);
    return result;
}

EXPORT jbyteArray POSIX_METHOD(spawn)(JNIEnv *env, jclass posix, jbyteArray words, jint count,
                                      jintArray descriptors, jint seconds)
{
    (void)posix;
    jbyte *text = count > 0 ? (*env)->GetByteArrayElements(env, words, NULL) : NULL;
    if (!text)
        return NULL;
    char *command[count + 1];
    command[0] = (char *)text;
    for (jint i = 1; i < count; i++)
        command[i] = command[i - 1] + text_length(command[i - 1]) + 1;
    command[count] = NULL;
    jbyteArray output = output_of(env, command, descriptors, seconds);
    (*env)->ReleaseByteArrayElements(env, words, text, JNI_ABORT);
    return output;
}
