package org.initwatch.process.machine;

import org.initwatch.binary.Processor;
import org.initwatch.process.Architecture;
import org.initwatch.process.arm.Arm64;
import org.initwatch.process.x86.X86;

/** Finds the {@link Architecture} of a processor. */
public final class Architectures {
  private Architectures() {}

  public static Architecture of(Processor processor) {
    return switch (processor) {
      case X86_64 -> X86.ARCHITECTURE;
      case AARCH64 -> Arm64.ARCHITECTURE;
    };
  }

  public static Architecture ofThisMachine() {
    return of(
        "aarch64".equals(System.getProperty("os.arch")) ? Processor.AARCH64 : Processor.X86_64);
  }
}
