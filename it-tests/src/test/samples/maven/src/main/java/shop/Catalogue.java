package shop;

import java.util.ArrayList;
import java.util.List;

/** The deadlock: the initialiser waits for a thread that needs the class. */
final class Catalogue {
  static final List<String> ITEMS = new ArrayList<>();

  static {
    Thread loader = new Thread(new Loader(), "catalogue-loader");
    loader.start();
    try {
      loader.join();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static final class Loader implements Runnable {
    @Override
    public void run() {
      ITEMS.add("teapot");
    }
  }
}
