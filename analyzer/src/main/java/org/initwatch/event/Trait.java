package org.initwatch.event;

/** What an object's dynamic section and symbols say about it. */
public enum Trait {
  PROGRAM(1),
  /** The shim will see its constructors run. */
  CONSTRUCTORS_WATCHED(2),
  OPENMP_RUNTIME(4),
  OMPT_TOOL(8),
  ROCPROFILER_TOOL(16),
  CUDA_TOOL(32);

  private final int bit;

  Trait(int bit) {
    this.bit = bit;
  }

  public int bit() {
    return bit;
  }

  public boolean isIn(long traits) {
    return (traits & bit) != 0;
  }
}
