package org.initwatch.event;

/** What a thread can be in the middle of. */
public enum Activity {
  DLOPEN,
  DLMOPEN,
  DLCLOSE,
  CONSTRUCTOR,
  OMPT_START,
  OMPT_INITIALIZE,
  ROCPROFILER_CONFIGURE,
  CUDA_INJECTION,
  EXIT,
  JAVA_LOAD,
  JNI_ONLOAD,
  PANAMA_LOOKUP,
  CLASS_INIT,
  SHUTDOWN_HOOK,
  TEST,
  HSA_TOOL_LOAD;

  /** Whether this opens a library through glibc. */
  public boolean isLoad() {
    return this == DLOPEN || this == DLMOPEN;
  }

  /** Whether a runtime is calling a profiling tool's entry point. */
  public boolean isToolStart() {
    return this == OMPT_START
        || this == OMPT_INITIALIZE
        || this == ROCPROFILER_CONFIGURE
        || this == CUDA_INJECTION
        || this == HSA_TOOL_LOAD;
  }
}
