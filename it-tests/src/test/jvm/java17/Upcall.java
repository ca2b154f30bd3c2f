class Upcall {
  static volatile Runnable action;

  /** Called by the constructor of libupcall.so. */
  static void run() {
    action.run();
  }
}
