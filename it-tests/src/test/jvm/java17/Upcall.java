class Upcall {
  static volatile Runnable action;

  /** Called while libupcall.so or libchannels.so is being loaded. */
  static void run() {
    action.run();
  }
}
