package shapes;

/** Only this class uses its subclass. */
public class Codec {
  public static final Codec DEFAULT = new PlainCodec();

  static class PlainCodec extends Codec {}
}
