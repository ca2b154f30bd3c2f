/* The agent's native methods that need no shim: activities, labels and gaps. */
#pragma once
#include <jni.h>
#include <stdbool.h>

#define JAVA_METHOD(name) Java_org_initwatch_agent_record_Shim_##name

/* A character takes at most three bytes. The stack is safe to use: the JVM keeps 80 KiB of it for
 * native methods. */
enum { JAVA_TEXT_CHARACTERS = 1024, JAVA_TEXT_BYTES = 3 * JAVA_TEXT_CHARACTERS + 1 };

/* Copies the start of a string into JAVA_TEXT_BYTES of room. */
const char *java_text(JNIEnv *env, jstring text, char *into);
/* Binds them in the agent's Shim class. */
bool java_events_bind(JNIEnv *env, jclass shim);
