import org.initwatch.process.live.PtraceTracer;

/** Stops a thread wherever it is, as the watcher does if a call begins just after its last check. */
public class StopOnce {
  public static void main(String[] arguments) {
    int tid = Integer.parseInt(arguments[0]);
    Object call = new PtraceTracer(id -> {}).whileStopped(tid, () -> true, stop -> stop.systemCall());
    System.out.println(call);
  }
}
