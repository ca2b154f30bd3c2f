/** Shows what the JVM itself does for any agent. */
public class EmptyAgent {
  public static void premain(String options) {}
}
