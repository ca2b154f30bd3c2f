package shapes;

/** A public class that no test loads uses its subclass too. */
public class Shape {
  public static final Shape DEFAULT = new Square();

  static class Square extends Shape {}

  /** The other way in. */
  public static class Factory {
    public static Shape square() {
      return new Square();
    }
  }
}
