package org.initwatch.store.queue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.initwatch.event.Activity;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Hold;
import org.initwatch.event.Outcome;
import org.initwatch.event.Resource;
import org.initwatch.event.Trait;
import org.initwatch.store.LogFolders;

/**
 * Writes the log of a made-up test suite, the same each time: {@code SyntheticLog DIR EVENTS}.
 *
 * <p>A driver forks and execs short tools of 6 libraries. Every tenth is an interpreter that loads
 * 120 libraries, looks up symbols, and has 8 threads that nest locks and contend for them. The last
 * process deadlocks, so only an analysis that reaches the end gives {@code deadlock}.
 */
public final class SyntheticLog {
  private static final int DRIVER = 1000;
  private static final long LIBRARY_BYTES = 1 << 22;
  private static final long HEAP = 0x5600_0000_0000L;

  private final Random random = new Random(1);
  private final Consumer<Entry> sink;
  private long count;
  private long time = 1_000_000_000;
  private int lastId = DRIVER;
  private int pid = DRIVER;
  private long base;

  private SyntheticLog(Consumer<Entry> sink) {
    this.sink = sink;
  }

  /** Prints the number of events written, which is less than one process more than was asked. */
  public static void main(String[] arguments) {
    System.out.println(write(Path.of(arguments[0]), Long.parseLong(arguments[1])));
  }

  /** Makes a run's folder in {@code folder}, and returns the number of events. */
  public static long write(Path folder, long events) {
    try (LogWriter log = new LogWriter(LogFolders.create(folder, "synthetic"))) {
      long written =
          generate(
              events,
              entry -> {
                log.add(entry);
                if (log.pendingEvents() > 10_000) {
                  log.flush(0, false);
                }
              });
      log.flush(0, true);
      return written;
    }
  }

  public static long generate(long events, Consumer<Entry> sink) {
    SyntheticLog run = new SyntheticLog(sink);
    run.add(
        DRIVER, new Event.RunStart(1, "node", "/build", "/bin/make", List.of("make"), List.of()));
    run.exec("/bin/make");
    for (int process = 1; run.count < events; process++) {
      run.forkAndExec(process % 10 == 0 ? "/usr/bin/python3" : "/usr/bin/tool");
      if (process % 10 == 0) {
        run.interpret();
      }
      run.add(run.pid, new Event.Begin(Activity.EXIT, 0x7000, run.code(0), 0, 0, ""));
    }
    run.forkAndExec("/usr/bin/last");
    run.deadlock();
    return run.count;
  }

  private void forkAndExec(String program) {
    pid = nextId();
    add(pid, new Event.Forked(DRIVER, DRIVER));
    add(pid, new Event.ThreadStart(handle(pid), 0x100, 0, 0, 0, "make"));
    exec(program);
  }

  private void exec(String program) {
    base = 0x7f00_0000_0000L + ((long) random.nextInt(1 << 20) << 20);
    add(pid, new Event.ProcessStart(DRIVER, base + 8, base + 48, base + 88, program));
    add(pid, new Event.ThreadStart(handle(pid), 0x100, 0, 0, 0, "main"));
    loadTogether(0, 6);
  }

  private void loadTogether(int first, int libraries) {
    for (int i = first; i < first + libraries; i++) {
      long start = base + i * LIBRARY_BYTES;
      add(
          pid,
          new Event.ObjectLoaded(
              start,
              start,
              start + LIBRARY_BYTES,
              Trait.CONSTRUCTORS_WATCHED.bit(),
              path(i),
              "libpart" + i + ".so.1",
              "5f3c9a7be21d40c68a1e93d7b04f6c2a" + (10_000_000 + i),
              List.of("libstdc++.so.6", "libm.so.6", "libgcc_s.so.1", "libc.so.6")));
    }
    for (int i = first + libraries - 1; i >= first; i--) {
      add(pid, new Event.Begin(Activity.CONSTRUCTOR, 0x6000, code(0), code(i), 0, ""));
      add(pid, new Event.End(Activity.CONSTRUCTOR, 0x6000, Outcome.SUCCEEDED, 0));
    }
  }

  private void interpret() {
    for (int i = 6; i < 126; i += 4) {
      add(pid, new Event.Begin(Activity.DLOPEN, 0x7000, code(0), 0, 2, path(i)));
      loadTogether(i, 4);
      add(pid, new Event.End(Activity.DLOPEN, 0x7000, Outcome.SUCCEEDED, code(i)));
      for (int symbol = 0; symbol < 5; symbol++) {
        add(
            pid,
            new Event.SymbolLookup(code(0), 1, Outcome.SUCCEEDED, code(i), "part_entry_" + symbol));
      }
    }
    List<Integer> threads = new ArrayList<>();
    for (int i = 0; i < 8; i++) {
      threads.add(startThread(i));
    }
    for (int i = 0; i < 500; i++) {
      int tid = threads.get(random.nextInt(threads.size()));
      int outer = random.nextInt(100);
      Hold wanted = mutex(outer + 1 + random.nextInt(20)); // Always upwards, so never in a cycle.
      add(tid, new Event.Request(0, wanted, List.of(mutex(outer))));
      if (i % 4 == 0) {
        add(tid, new Event.Blocked(threads.get(0), wanted, List.of(mutex(outer))));
        add(tid, new Event.Unblocked());
      }
    }
    for (int i = 0; i < threads.size(); i++) {
      add(pid, new Event.ThreadJoined(handle(threads.get(i)), 9 + i));
    }
  }

  private void deadlock() {
    int one = startThread(0);
    int other = startThread(1);
    add(one, new Event.Blocked(other, mutex(2), List.of(mutex(1))));
    add(other, new Event.Blocked(one, mutex(1), List.of(mutex(2))));
  }

  private int startThread(int epoch) {
    int tid = nextId();
    add(tid, new Event.ThreadStart(handle(tid), 0x100, code(1), pid, epoch, "worker"));
    return tid;
  }

  private Hold mutex(int number) {
    return new Hold(Resource.MUTEX, HEAP + 64L * number, 1 + number, code(number));
  }

  private long code(int library) {
    return base + library * LIBRARY_BYTES + 0x1230;
  }

  private static long handle(int tid) {
    return 0x7e00_0000_0000L + ((long) tid << 12);
  }

  private static String path(int library) {
    return "/opt/env/lib/python3.12/site-packages/framework/lib/libpart" + library + ".so.1";
  }

  private int nextId() {
    return ++lastId;
  }

  private void add(int tid, Event event) {
    count++;
    time += 1000 + random.nextInt(20_000);
    sink.accept(new Entry(time, pid, tid, event));
  }
}
