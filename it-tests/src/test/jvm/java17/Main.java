/** Runs the scenario that its argument names, such as {@code Hangs.monitors}. */
public class Main {
  public static void main(String[] arguments) throws Exception {
    String[] name = arguments[0].split("\\.");
    Class.forName(name[0]).getDeclaredMethod(name[1]).invoke(null);
    System.out.println("done");
  }
}
