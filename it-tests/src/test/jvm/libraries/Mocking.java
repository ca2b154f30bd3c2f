import org.mockito.Mockito;

/** Mockito retransforms a final class, which the agent has woven too. */
public class Mocking {
  static final class Meter {
    private static final String UNIT = unit();

    static synchronized String unit() {
      return "real";
    }

    synchronized String read() {
      return UNIT;
    }
  }

  public static void main(String[] arguments) {
    String real = new Meter().read();
    Meter meter = Mockito.mock(Meter.class);
    Mockito.when(meter.read()).thenReturn("mocked");
    System.out.println(real + " " + meter.read() + " " + new Meter().read());
  }
}
