package org.initwatch.agent.prove;

/** The thread that prove supplies, which asks for the other class of a cycle. */
final class SecondThread extends Thread {
  /** For the JVM to link a class that is loaded, and to claim it. */
  private static final int CLAIM_MILLISECONDS = 500;

  private static final int START_MILLISECONDS = 10_000;

  private final Class<?> wanted;
  private volatile boolean hasStarted;
  private volatile boolean isHeld;

  private SecondThread(Class<?> wanted) {
    super("supplied by initwatch");
    this.wanted = wanted;
    setDaemon(true);
  }

  /**
   * Starts one, and returns when it has claimed its class.
   *
   * @param isToBeHeld whether it stops in that class's initialiser, for the caller to catch up
   */
  static void lead(Class<?> wanted, boolean isToBeHeld) {
    SecondThread second = new SecondThread(wanted);
    second.start();
    for (int waited = 0;
        waited < START_MILLISECONDS
            && second.isAlive()
            && !(isToBeHeld ? second.isHeld : second.hasStarted);
        waited++) {
      Bridge.nap(1);
    }
    Bridge.nap(isToBeHeld ? 0 : CLAIM_MILLISECONDS);
    Bridge.inPosition(0, second.isAlive());
  }

  static void holdIfCurrent() {
    if (currentThread() instanceof SecondThread second) {
      second.isHeld = true;
      Bridge.nap(2 * CLAIM_MILLISECONDS);
    }
  }

  static boolean initialise(Class<?> type) {
    try {
      Class.forName(type.getName(), true, type.getClassLoader());
      return true;
    } catch (ClassNotFoundException | LinkageError e) {
      return false;
    }
  }

  @Override
  public void run() {
    Bridge.inPosition(1, true);
    hasStarted = true;
    initialise(wanted);
  }
}
