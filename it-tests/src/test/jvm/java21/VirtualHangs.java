/** Each of these never returns. */
class VirtualHangs {
  static void monitors() throws Exception {
    Account a = new Account();
    Account b = new Account();
    together(() -> a.pay(b, true), () -> b.pay(a, true));
  }

  static void locks() throws Exception {
    Account a = new Account();
    Account b = new Account();
    together(() -> a.payLocked(b, true), () -> b.payLocked(a, true));
  }

  static class Hen {
    static {
      Threads.meet();
      Egg.make();
    }

    static void make() {}
  }

  static class Egg {
    static {
      Threads.meet();
      Hen.make();
    }

    static void make() {}
  }

  static void initialisers() throws Exception {
    together(() -> Hen.make(), () -> Egg.make());
  }

  static void joinUnderAMonitor() throws Exception {
    Account account = new Account();
    synchronized (account) {
      Thread.ofVirtual().name("clerk").start(account::credit).join();
    }
  }

  private static void together(Runnable first, Runnable second) throws Exception {
    Thread one = Thread.ofVirtual().name("first").start(first);
    Thread.ofVirtual().name("second").start(second).join();
    one.join();
  }
}
