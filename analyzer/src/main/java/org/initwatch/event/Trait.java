package org.initwatch.event;

/** What an object's dynamic section and symbols say about it. */
public enum Trait {
  PROGRAM(1),
  /** The shim will see its constructors run. */
  CONSTRUCTORS_WATCHED(2),
  OPENMP_RUNTIME(4),
  OMPT_TOOL(8),
  ROCPROFILER_TOOL(16),
  CUDA_TOOL(32),
  /** It starts profiling tools, whichever runtime or tool asks it to. */
  ROCPROFILER_SDK(64);

  private final int bit;

  Trait(int bit) {
    this.bit = bit;
  }

  /** Whether such a library exists to start tools, so that whatever it loads is part of that. */
  public boolean startsTools() {
    return this == ROCPROFILER_SDK;
  }

  public int bit() {
    return bit;
  }

  public boolean isIn(long traits) {
    return (traits & bit) != 0;
  }
}
