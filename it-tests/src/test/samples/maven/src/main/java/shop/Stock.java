package shop;

/** The first hazard: the stock and its orders lock each other, in either order. */
final class Stock {
  final Orders orders = new Orders();
  private int items = 10;

  synchronized int available() {
    return items - orders.open();
  }

  synchronized void remove() {
    items--;
  }

  final class Orders {
    private int open = 1;

    synchronized int open() {
      return open;
    }

    synchronized void ship() {
      open--;
      remove();
    }
  }
}
