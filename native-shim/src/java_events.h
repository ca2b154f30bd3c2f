/* The agent's native methods that need no shim: activities, labels and gaps. */
#pragma once
#include <jni.h>
#include <stdbool.h>

#define JAVA_METHOD(name) Java_org_initwatch_agent_record_Shim_##name

/* Binds them in the agent's Shim class. */
bool java_events_bind(JNIEnv *env, jclass shim);
