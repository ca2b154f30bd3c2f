import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;

/** Opposite orders with a signal between them, or with a signal that orders nothing. */
class Signalled {
  private static volatile Account newest;

  private record Signal(Threads.Task send, Threads.Task receive) {}

  private static List<Signal> eachKind() {
    CountDownLatch latch = new CountDownLatch(1);
    Semaphore semaphore = new Semaphore(0);
    CompletableFuture<String> future = new CompletableFuture<>();
    FutureTask<String> task = new FutureTask<>(() -> "done");
    List<Signal> signals = new ArrayList<>();
    signals.add(new Signal(latch::countDown, latch::await));
    signals.add(new Signal(semaphore::release, semaphore::acquire));
    signals.add(new Signal(() -> future.complete("done"), future::join));
    signals.add(new Signal(task::run, task::get));
    for (BlockingQueue<Object> queue :
        List.<BlockingQueue<Object>>of(new ArrayBlockingQueue<>(1), new LinkedBlockingQueue<>())) {
      signals.add(new Signal(() -> queue.put(new Object()), queue::take));
    }
    return signals;
  }

  static void eachKindBetweenTheOrders() throws Exception {
    for (Signal signal : eachKind()) {
      Account a = new Account();
      Account b = new Account();
      Threads.together(
          () -> {
            a.pay(b, false);
            signal.send.run();
          },
          () -> {
            signal.receive.run();
            b.pay(a, false);
          });
    }
  }

  static void eachKindBeforeBothOrders() throws Exception {
    Account a = new Account();
    Account b = new Account();
    List<Signal> signals = eachKind();
    Threads.luckily(
        () -> {
          for (Signal signal : signals) {
            signal.send.run();
          }
          a.pay(b, false);
        },
        () -> {
          for (Signal signal : signals) {
            signal.receive.run();
          }
          b.pay(a, false);
        });
  }

  static void tasksThatAreAwaitedInTurn() throws Exception {
    Account a = new Account();
    Account b = new Account();
    ExecutorService pool = Executors.newFixedThreadPool(2);
    pool.submit(() -> a.pay(b, false)).get();
    pool.submit(() -> b.pay(a, false)).get();
    pool.shutdown();
  }

  static void tasksThatRunSideBySide() throws Exception {
    Account a = new Account();
    Account b = new Account();
    ExecutorService pool = Executors.newFixedThreadPool(2);
    Callable<Object> late =
        () -> {
          Threads.pause(400);
          b.pay(a, false);
          return a;
        };
    pool.invokeAll(List.of(late, Executors.callable(() -> a.pay(b, false))));
    pool.shutdown();
  }

  static void aLockThatWasMadeUnderTheOther() throws Exception {
    Account bank = new Account();
    Threads.luckily(
        () -> {
          synchronized (bank) {
            Account made = new Account();
            made.credit();
            newest = made;
          }
        },
        () -> newest.pay(bank, false));
  }

  static void aLockThatWasMadeBeforeTheOtherWasTaken() throws Exception {
    Account bank = new Account();
    Threads.luckily(
        () -> {
          newest = new Account();
          bank.pay(newest, false);
        },
        () -> newest.pay(bank, false));
  }

  static void aClassThatIsReadLate() throws Exception {
    Threads.luckily(() -> Cycles.byField(), () -> System.out.println(Cycles.Source.VALUE));
  }

  static void aClassThatIsNamedLate() throws Exception {
    Threads.luckily(() -> Cycles.byReflection(), () -> Class.forName("Cycles$Provider"));
  }
}
