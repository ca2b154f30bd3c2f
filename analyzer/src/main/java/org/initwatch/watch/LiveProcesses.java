package org.initwatch.watch;

import org.initwatch.event.Printable;
import org.initwatch.model.ProcessImage;
import org.initwatch.process.ProcessView;
import org.initwatch.process.live.LiveProcess;
import org.initwatch.process.live.Procfs;
import org.initwatch.process.live.PtraceTracer;

/** The processes of this machine. */
record LiveProcesses(PtraceTracer tracer) implements Patrol.Processes {
  @Override
  public ProcessView view(int pid) {
    return new LiveProcess(pid, tracer);
  }

  @Override
  public boolean runs(int pid, ProcessImage image) {
    String recorded = image.start().executable();
    String running = Procfs.executable(pid);
    return running.isEmpty()
        || recorded.isEmpty()
        || withoutMark(recorded).equals(withoutMark(Printable.of(running)))
        || (LiveProcess.ARCHITECTURE.isEmulator(running)
            && Procfs.read(pid, "maps").contains(recorded));
  }

  private static String withoutMark(String path) {
    return path.replace(" (deleted)", "");
  }

  @Override
  public String whyNotTraced() {
    return tracer.whyNotTraced();
  }
}
